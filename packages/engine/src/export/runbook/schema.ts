import { z } from 'zod';
import { resultSchema } from '../../result/schema.ts';

/** What Cloud Monitoring can show of a queue or group. Rates are per second, and the delay is in seconds. */
export const MEASURES = ['created', 'attempts', 'failedShare', 'depth', 'delayP99'] as const;

const range = z.object({ low: z.number(), high: z.number() });
const sentences = z.array(z.string());
const moment = {
  at: z.number().describe('Seconds from the start.'),
  time: z.string().optional().describe('On the clock, in UTC. Absent without a start time.'),
};

const reading = z.object({
  queue: z.string().describe('A group is summed.'),
  measure: z.enum(MEASURES).describe('Rates are per second, and the delay is in seconds.'),
  before: range.optional().describe('In the minute before the step.'),
  after: range,
  stopAbove: z.number().describe('Holds from the step until the time of `expect`.'),
});

const action = z.object({ text: z.string(), command: z.string().optional() });

const step = z.object({
  number: z.number(),
  kind: z
    .enum(['prepare', 'queue', 'wait', 'verify', 'split', 'target', 'producer', 'what-if', 'check'])
    .describe('A what-if is something that the plan supposes, and nothing to do.'),
  ...moment,
  title: z.string(),
  command: z.string().optional().describe('For bash. Absent where only you know how, as in your own producer.'),
  notes: sentences,
  expect: z.object({ ...moment, readings: z.array(reading) }).optional(),
  stopIf: sentences,
  undo: action.optional(),
});

const { verdict, summary, findings, assumptions, method, duration } = resultSchema.shape;

export const runbookSchema = z.object({
  title: z.string(),
  description: z.string().optional(),
  start: z.string().optional(),
  duration,
  verdict,
  summary,
  method,
  profiles: z.array(z.object({ profile: resultSchema.shape.profile, verdict })).describe('What the ranges span.'),
  findings,
  assumptions,
  warnings: sentences,
  guide: sentences.describe('How to read the steps.'),
  overview: z
    .object({
      queue: z.string(),
      step: z.number(),
      created: z.array(z.number()),
      lowest: z.array(z.number()),
      highest: z.array(z.number()),
      depth: z.array(z.number()),
    })
    .describe(
      'Of the queue under most strain: creations, the lowest and highest attempts of any profile, and the highest depth.',
    ),
  cost: z.object({ expectedUsd: range, ceilingUsd: z.number(), notes: sentences }),
  stop: z.array(action).describe('Stops everything.'),
  steps: z.array(step),
});

export type Runbook = z.infer<typeof runbookSchema>;
export type RunbookStep = z.infer<typeof step>;
export type Reading = z.infer<typeof reading>;
export type Action = z.infer<typeof action>;
export type Range = z.infer<typeof range>;
export type Measure = (typeof MEASURES)[number];

/** A step before it has its place in the list, and the readings of `queues`, which are IDs. */
export type Draft = Pick<RunbookStep, 'kind' | 'at' | 'title' | 'command' | 'undo'> &
  Partial<Pick<RunbookStep, 'notes' | 'stopIf'>> & { queues?: string[] };
