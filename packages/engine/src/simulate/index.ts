export { configFindings } from '../judge/config-findings.ts';
export { METHODS, type SimulateOptions } from './options.ts';
export { simulate } from './simulate.ts';
