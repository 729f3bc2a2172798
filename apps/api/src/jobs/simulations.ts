import { PROFILE_NAMES, parseDuration, parsePlan, planSchema, resultSchema, seconds } from '@rampwise/engine';
import { METHODS, simulate } from '@rampwise/engine/simulate';
import { z } from 'zod';
import { defineJob } from './job.ts';

const isWholeSeconds = (value = 0): boolean => value >= 1 && Number.isInteger(value);

export const simulations = defineJob({
  name: 'simulations',
  summary: 'Simulate a plan',
  body: planSchema,
  parseBody: parsePlan,
  query: z.strictObject({
    method: z.enum(METHODS).optional(),
    profile: z
      .enum([...PROFILE_NAMES, 'all'])
      .optional()
      .describe("Default: the plan's, or else typical."),
    step: z
      .string()
      .refine((step) => isWholeSeconds(parseDuration(step)), 'Expected whole seconds, 1 or more, such as 10s or 1m.')
      .optional()
      .describe('Time per series point. Default: about 600 points.'),
  }),
  response: resultSchema,
  run: (plan, { query: { method, profile, step }, onProgress }) =>
    simulate(plan, { method, profile, step: step === undefined ? undefined : seconds(step), onProgress }),
});
