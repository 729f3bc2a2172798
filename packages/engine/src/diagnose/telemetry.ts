import { z } from 'zod';
import { problemSchema } from '../result/schema.ts';
import { DIAGNOSE_LIMITS } from './limits.ts';

export const MINUTE = 60;
/** Stands for the status of attempts that were exported without their `response_code`. */
export const ANY_STATUS = 'ANY';
/** The end of the year 9999, in seconds. */
export const LAST_MOMENT = 253_402_300_799;

const amount = z.number().min(0).max(1e15);
const byStatus = z.record(z.string().max(60), amount);

const logged = z.object({
  responses: byStatus.describe('Entries by status name.'),
  created: amount,
  okSeconds: amount.describe('The sum of attemptDuration over the OK responses.'),
  failedSeconds: amount,
  delay: amount.optional().describe('Mean seconds from due to dispatched.'),
});

const minute = z.object({
  at: z.int().min(0).max(LAST_MOMENT).multipleOf(MINUTE).describe('Its start, in seconds since 1970.'),
  attempts: byStatus.optional().describe(`Per second, by status name in capitals; ${ANY_STATUS} if not grouped.`),
  created: amount.optional().describe('Per second.'),
  depth: amount.optional().describe('At its end.'),
  delay: amount.optional().describe('Seconds from due to dispatched.'),
  logged: logged.optional().describe('What the log holds, not yet scaled by the sampling ratio.'),
});

export const telemetrySchema = z
  .object({
    minutes: z
      .array(minute)
      .min(1)
      .max(DIAGNOSE_LIMITS.minutes)
      .refine(
        (list) =>
          list.every(({ at }, i) => at > (list[i - 1]?.at ?? -1)) &&
          (list.at(-1)?.at ?? 0) - (list[0]?.at ?? 0) < DIAGNOSE_LIMITS.minutes * MINUTE,
        `Minutes must be in order, each given once, and span at most ${DIAGNOSE_LIMITS.minutes / 1440} days.`,
      ),
    latency: z.object({ p50: amount, p95: amount }).optional().describe('Of the logged OK responses, in seconds.'),
    platform: z.enum(['http', 'appEngine']).optional(),
    pagesMissing: z.boolean().optional(),
    files: z.array(z.object({ name: z.string(), holds: z.string() })).optional(),
    notes: z.array(problemSchema).optional(),
  })
  .describe("One queue's metrics and logs, reduced to minutes. A minute or a field with no data is left out.");

export type Telemetry = z.infer<typeof telemetrySchema>;
export type Minute = z.infer<typeof minute>;
export type Logged = z.infer<typeof logged>;

export const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

/** Undefined where no value is known. */
export function mean(values: (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length ? sum(known) / known.length : undefined;
}

/** `2026-03-14 03:05 UTC`. */
export const formatUtc = (at: number): string =>
  `${new Date(at * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
