import { formatMoment, formatShare } from '../base/format.ts';
import type { Timing } from './solution.ts';

const MILESTONES: Record<Timing['milestone'], string> = {
  finished: 'Finishes',
  'caught-up': 'Catches up',
  'full-traffic': 'Reaches full traffic',
};

export function describeTiming({ milestone, at, earliest, latest, soonestPossible }: Timing): string {
  const range =
    latest - earliest >= 1 ? ` (${formatMoment(earliest)} to ${formatMoment(latest)} over the profiles)` : '';
  const over = Math.round((at / soonestPossible - 1) * 1000) / 1000;
  const best =
    over > 0
      ? `${formatShare(over)} later than the theoretical best, ${formatMoment(soonestPossible)}`
      : 'the theoretical best';
  return `${MILESTONES[milestone]} at ${formatMoment(at)}${range}, which is ${best}.`;
}
