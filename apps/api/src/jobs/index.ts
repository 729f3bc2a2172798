import { diagnoses } from './diagnoses.ts';
import { exportsJob } from './exports.ts';
import { imports } from './imports.ts';
import type { Job } from './job.ts';
import { margins } from './margins.ts';
import { runbooks } from './runbooks.ts';
import { simulations } from './simulations.ts';
import { solutions } from './solutions.ts';
import { sweeps } from './sweeps.ts';

export const JOBS: Job[] = [diagnoses, exportsJob, imports, margins, runbooks, simulations, solutions, sweeps];
