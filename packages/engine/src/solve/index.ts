export { describeTiming } from './describe-timing.ts';
export { type Solution, solutionSchema } from './solution.ts';
export { solve } from './solve.ts';
