import { diagnoses } from './diagnoses.ts';
import { exportsJob } from './exports.ts';
import { imports } from './imports.ts';
import type { Job } from './job.ts';
import { runbooks } from './runbooks.ts';
import { simulations } from './simulations.ts';
import { solutions } from './solutions.ts';

export const JOBS: Job[] = [diagnoses, exportsJob, imports, runbooks, simulations, solutions];
