import { z } from 'zod';
import { planSchema } from '../plan/schema.ts';
import { planEditSchema } from '../result/schema.ts';

const change = z.object({
  path: z.string().describe('The part of the solved plan that it concerns.'),
  summary: z.string(),
  reason: z.string(),
});

const timing = z.object({
  milestone: z.enum(['finished', 'caught-up', 'full-traffic']).describe('What the times are of.'),
  at: z.number().describe("Under the typical profile, or with throttling off if that is the plan's."),
  earliest: z.number(),
  latest: z.number().describe('With earliest: the range over the profiles.'),
  soonestPossible: z.number().describe("What capacity, 500/50/5 and that profile's cold ramp allow, with no rounding."),
});

const remedy = z.object({
  summary: z.string(),
  edits: z.array(planEditSchema).describe('Applied to your plan, they make it solvable.'),
});

export const solutionSchema = z.union([
  z.object({
    plan: planSchema,
    changes: z.array(change).describe('Empty when the plan already holds.'),
    timing: timing.nullable().describe('Null when nothing is waited for.'),
    simulations: z.number(),
  }),
  z.object({
    plan: z.null(),
    reason: z.string().describe('The constraint that is in the way.'),
    remedies: z.array(remedy).describe('The least changes that would do, each of them tried.'),
    simulations: z.number(),
  }),
]);

export type Solution = z.infer<typeof solutionSchema>;
export type PlanChange = z.infer<typeof change>;
export type Timing = z.infer<typeof timing>;
export type Remedy = z.infer<typeof remedy>;
