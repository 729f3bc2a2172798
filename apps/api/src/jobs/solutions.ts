import { parsePlan, planSchema } from '@rampwise/engine';
import { solutionSchema, solve } from '@rampwise/engine/solve';
import { defineJob } from './job.ts';

export const solutions = defineJob({
  name: 'solutions',
  summary: 'Find the fastest safe plan, or say what is in the way',
  body: planSchema,
  parseBody: parsePlan,
  response: solutionSchema,
  run: (plan, { onProgress }) => solve(plan, { onProgress }),
});
