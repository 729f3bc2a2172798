import { seconds } from '../../base/duration.ts';
import { entry, maxOf, sum, sumOf } from '../../base/lists.ts';
import { canLast, roundDuration } from '../../judge/longer-run.ts';
import { LIMITS, SERVICE_LIMITS } from '../../limits.ts';
import type { Model } from '../../model/model.ts';
import { setupOf } from '../../model/setup.ts';
import { longestRun } from '../../plan/cross-checks.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { QueueRecording } from '../../record/recording.ts';
import type { Trial } from '../trial.ts';
import { fails, type Move } from './move.ts';

/** The duration that would show a queue's batches created and its shrinking backlog gone; 0 if this one does. */
function timeToDrain(model: Model, index: number, { measured, history }: QueueRecording): number {
  const { sources, states } = entry(setupOf(model).queues, index);
  const tail = (series: number[]): number => sum(series.slice(-5)) / Math.min(5, series.length);
  const uncreated = sumOf(sources, ({ cutOff }) => cutOff);
  const leaving = tail(history.succeeded) + tail(history.dropped);
  if (uncreated > 0) return model.duration + Math.min(4 * model.duration, uncreated / Math.max(leaving, 1e-3));
  const cause = measured.limitedBy.at(-1)?.cause;
  if (cause === 'demand' || cause === 'paused' || leaving <= 0) return 0;
  const lastUpdate = states.length > 1 ? states.at(-1) : undefined;
  const stepping = cause === 'cold-ramp' || (lastUpdate && lastUpdate.at > model.duration - 2 * RAMP_RULE.everySeconds);
  const net = leaving - tail(history.created);
  const toDrain = net > leaving / 100 ? measured.totals.remaining / net : Number.POSITIVE_INFINITY;
  if (stepping) return model.duration + Math.min(Math.max(model.duration, 2 * RAMP_RULE.everySeconds), toDrain);
  return toDrain < LIMITS.durationSeconds ? model.duration + toDrain : 0;
}

/** The longest run that a finding's own fix asks for, such as one that reaches a late event. */
const askedFor = ({ runs }: Trial): number =>
  maxOf(
    runs.flatMap(({ result }) => result.findings.flatMap(({ fix }) => fix?.edits ?? [])),
    ({ path, value }) => (path === 'duration' && typeof value === 'string' ? seconds(value) : 0),
  );

/** Lengthens the run until it shows every event, the peak held, every batch created, and any shrinking backlog gone. */
export const lengthenRun: Move = (strategy, trial, { peakAt }) => {
  const { model, runs } = trial;
  const { plan } = model;
  if (fails(trial, 'ramp-queue', 'ramp-target')) return false;
  const drains = runs.flatMap(({ recording }) => recording.queues.map((queue, i) => timeToDrain(model, i, queue)));
  const pacedUntil = maxOf(strategy.paced.length ? (plan.traffic ?? []) : [], (source) =>
    'until' in source ? seconds(source.until ?? 0) + 60 : 0,
  );
  const least = Math.max(
    maxOf(drains, (time) => time * 1.1),
    askedFor(trial),
    pacedUntil,
    peakAt && peakAt * 1.25 + 2 * RAMP_RULE.everySeconds,
    runs.some(({ result }) => result.finishedAt === null) ? seconds(plan.objectives?.finishBy ?? 0) : 0,
  );
  const duration = Math.min(SERVICE_LIMITS.retentionSeconds, longestRun(plan), roundDuration(least));
  if (least <= strategy.duration || duration <= strategy.duration || !canLast(plan, duration)) return false;
  strategy.duration = duration;
  return true;
};
