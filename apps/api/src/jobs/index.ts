import type { Job } from './job.ts';
import { simulations } from './simulations.ts';

export const JOBS: Job[] = [simulations];
