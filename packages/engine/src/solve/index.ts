export { describeTiming } from './describe-timing.ts';
export { type Remedy, type Solution, solutionSchema } from './solution.ts';
export { solve } from './solve.ts';
