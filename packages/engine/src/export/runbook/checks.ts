import { seconds } from '../../base/duration.ts';
import { formatMoment } from '../../base/format.ts';
import type { Plan } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { type Forecast, rangeOf } from '../forecast.ts';
import { listed } from '../plain-text.ts';
import type { Draft } from './schema.ts';

/** A long wait is cut into this many parts, none of them shorter than two steps of 500/50/5. */
const PARTS = 4;

/** Checks on the queues that are working off a backlog while there is nothing to do. */
function progressChecks({ runs }: Forecast, from: number, to: number): Draft[] {
  const unit = RAMP_RULE.everySeconds;
  const every = unit * Math.max(2, Math.round((to - from) / PARTS / unit));
  const checks: Draft[] = [];
  for (let at = from + every; at < to - unit; at += every) {
    const behind = runs.flatMap(({ queues }) =>
      queues.filter(({ limitedBy }) =>
        limitedBy.some((span) => span.from < at && at <= span.to && span.cause !== 'demand' && span.cause !== 'paused'),
      ),
    );
    if (behind.length)
      checks.push({ kind: 'check', at, title: 'Check the progress', queues: [...new Set(behind.map(({ id }) => id))] });
  }
  return checks;
}

function finalCheck(plan: Plan, { runs, result }: Forecast): Draft {
  const when = (times: (number | null)[], done: string, notDone: string): string => {
    const known = times.filter((time) => time !== null);
    if (!known.length) return notDone;
    const { low, high } = rangeOf(known);
    const span = [...new Set([formatMoment(low), formatMoment(high)])];
    const some = known.length < times.length ? ', but under some profiles not within the run' : '';
    return `${done} ${span.length > 1 ? `between ${span.join(' and ')}` : `at ${span.join()}`}${some}.`;
  };
  const drained = runs.map(({ drainedAt }) => drainedAt);
  const unfinished = (plan.events ?? []).flatMap((event) =>
    event.kind === 'updateQueue' && seconds(event.until ?? 0) >= result.duration ? [event.queue] : [],
  );
  const raised = plan.targets.filter(({ capacity }) => capacity?.kind === 'autoscaled' && capacity.minInstances);
  return {
    kind: 'check',
    at: result.duration,
    title: 'Check the outcome',
    notes: [
      drained.every((time) => time === 0)
        ? 'Every queue keeps up throughout.'
        : when(drained, 'Every queue has caught up', 'Some queue is still behind at the end.'),
      when(
        runs.map(({ finishedAt }) => finishedAt),
        'The last task ends',
        '',
      ),
      unfinished.length
        ? `A temporary update of ${listed([...new Set(unfinished)])} is still in force: undo it when it is due to end.`
        : '',
      raised.length
        ? `Lower the minimum instances of ${listed(raised.map(({ id }) => id))} once you no longer need them.`
        : '',
    ].filter(Boolean),
    queues: plan.queues.map(({ id }) => id),
  };
}

/** Adds the steps that only read the metrics to those that are in time order. */
export function withChecks(plan: Plan, drafts: Draft[], forecast: Forecast): Draft[] {
  const all = [...drafts, finalCheck(plan, forecast)];
  return all.flatMap((draft, i) => [...progressChecks(forecast, all[i - 1]?.at ?? 0, draft.at), draft]);
}
