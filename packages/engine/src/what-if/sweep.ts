import { z } from 'zod';
import { InputError } from '../base/problem.ts';
import { parsePlan } from '../plan/parse.ts';
import type { Plan } from '../plan/schema.ts';
import { simulate } from '../simulate/simulate.ts';
import { WHAT_IF_LIMITS } from './limits.ts';
import { withSettings } from './settings.ts';

export const axesSchema = z
  .array(
    z.strictObject({
      path: z.string().max(300).describe('A field, as in queues[emails].count, or trafficFactor or latencyFactor.'),
      values: z.array(z.number()).min(1, 'Give at least one value.'),
    }),
  )
  .min(1, 'Give one or two settings to vary.')
  .max(2, 'Give one or two settings to vary.');

const point = z.object({
  values: z.record(z.string(), z.number()).describe('By path.'),
  verdict: z
    .enum(['pass', 'warn', 'fail', 'invalid'])
    .describe('The worst of the profiles; invalid where the values make no plan.'),
  summary: z.string(),
});

export const sweepSchema = z.object({
  rows: z
    .array(z.array(point))
    .describe('A row for each value of the second setting, if any, across the values of the first.'),
});

export type Axes = z.infer<typeof axesSchema>;
export type Sweep = z.infer<typeof sweepSchema>;
export type SweepPoint = z.infer<typeof point>;

function pointAt(plan: Plan, values: Record<string, number>): SweepPoint {
  try {
    const changed = parsePlan({ ...withSettings(plan, values), scenarios: undefined });
    const { verdict, summary } = simulate(changed, {
      method: 'flow',
      profile: plan.assumptions?.profile === 'off' ? 'off' : 'all',
    });
    return { values, verdict, summary };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { values, verdict: 'invalid', summary: error.message };
  }
}

/** The verdict at every combination of one or two settings' values, by the flow driver. */
export function sweep(
  plan: Plan,
  [across, down]: Axes,
  { onProgress }: { onProgress?: (done: number) => void } = {},
): Sweep {
  if (!across) throw new InputError('Give one or two settings to vary.');
  if (across.path === down?.path) throw new InputError(`${across.path} is given twice. Vary two different settings.`);
  const total = across.values.length * (down?.values.length ?? 1);
  if (total > WHAT_IF_LIMITS.sweepPoints)
    throw new InputError(`${total} points are more than the limit of ${WHAT_IF_LIMITS.sweepPoints}. Use fewer values.`);
  let done = 0;
  const rows = (down?.values.map((value) => ({ [down.path]: value })) ?? [{}]).map((row) =>
    across.values.map((value) => {
      onProgress?.(done++ / total);
      return pointAt(plan, { [across.path]: value, ...row });
    }),
  );
  const points = rows.flat();
  if (points.every(({ verdict }) => verdict === 'invalid'))
    throw new InputError(points[0]?.summary ?? 'Give at least one value.');
  return { rows };
}
