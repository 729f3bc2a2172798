import { parsePlan, planSchema } from '@rampwise/engine';
import { axesSchema, sweep, sweepSchema } from '@rampwise/engine/what-if';
import { z } from 'zod';
import { defineJob } from './job.ts';

export const sweeps = defineJob({
  name: 'sweeps',
  summary: 'Give the verdict over a grid of one or two settings',
  body: z.strictObject({ plan: planSchema, axes: axesSchema }),
  response: sweepSchema,
  run: ({ plan, axes }, { onProgress }) => sweep(parsePlan(plan), axes, { onProgress }),
});
