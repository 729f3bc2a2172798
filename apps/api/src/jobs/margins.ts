import { parsePlan, planSchema } from '@rampwise/engine';
import { findMargins, marginsSchema } from '@rampwise/engine/what-if';
import { defineJob } from './job.ts';

export const margins = defineJob({
  name: 'margins',
  summary: 'Find how much more traffic, latency, errors and outage a plan takes',
  body: planSchema,
  parseBody: parsePlan,
  response: marginsSchema,
  run: (plan, { onProgress }) => findMargins(plan, { onProgress }),
});
