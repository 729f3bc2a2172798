import { entry, highest, joined, sumOf } from '../base/lists.ts';
import type { Model, QueueModel, TargetModel } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import type { GovernorConstants, Profile } from '../policy/profiles.ts';
import type { QueueRecording, Recording, TargetRecording } from '../record/recording.ts';
import type { Cause, ProfileResult, QueueResult } from '../result/schema.ts';
import type { Span } from '../traffic/curve.ts';

export type QueueRun = QueueModel & QueueRecording;
export type TargetRun = TargetModel & TargetRecording;
type Outcome = Pick<ProfileResult, 'totals' | 'droppedBy' | 'finishedAt' | 'drainedAt'>;

export type { Span };

/** A model beside what one run of it measured. */
export interface Run extends Model<QueueRun, TargetRun>, Pick<Recording, 'duration' | 'historyStep' | 'families'> {
  /** As it was planned, so with the whole of its duration. */
  model: Model;
  method: ProfileResult['method'];
  /** True for a run of flow that draws its luck, where the usual one plays the mean. */
  drawn?: boolean;
  profile: Profile;
  constants: GovernorConstants | null;
  /** False for a live run that is under way or was stopped. */
  complete: boolean;
  outcome: Outcome;
}

function outcomeOf({ queues, duration }: Recording): Outcome {
  const total = (value: (queue: QueueRecording['measured']) => number): number =>
    sumOf(queues, ({ measured }) => value(measured));
  const latest = (value: (queue: QueueRecording['measured']) => number | null | undefined): number =>
    queues.reduce((last, { measured }) => Math.max(last, value(measured) ?? 0), 0);
  const remaining = total(({ totals }) => totals.remaining);
  const limitedUntil = latest(({ limitedBy }) => limitedBy.findLast(({ cause }) => cause !== 'demand')?.to);
  return {
    totals: {
      created: total(({ totals }) => totals.created),
      attempts: total(({ totals }) => totals.attempts),
      succeeded: total(({ totals }) => totals.succeeded),
      dropped: total(({ totals }) => totals.dropped),
      remaining,
    },
    droppedBy: {
      retries: total(({ droppedBy }) => droppedBy.retries),
      retention: total(({ droppedBy }) => droppedBy.retention),
      purge: total(({ droppedBy }) => droppedBy.purge),
    },
    finishedAt: remaining ? null : latest(({ finishedAt }) => finishedAt),
    drainedAt: limitedUntil > 0 && limitedUntil >= duration ? null : limitedUntil,
  };
}

export function runOf(model: Model, recording: Recording, how: Pick<Run, 'method' | 'drawn' | 'profile'>): Run {
  const { queues, targets } = model;
  const { duration, historyStep, families } = recording;
  return {
    ...model,
    model,
    queues: queues.map((queue, i) => joined(queue, entry(recording.queues, i))),
    targets: targets.map((target, i) => joined(target, entry(recording.targets, i))),
    duration,
    historyStep,
    families,
    method: how.method,
    drawn: how.drawn,
    profile: how.profile,
    constants: governorConstants(model.plan, how.profile),
    complete: duration >= model.duration,
    outcome: outcomeOf(recording),
  };
}

/** The value of the history point that holds a moment, or of the last one. */
export const readAt = ({ historyStep }: Run, series: number[], at: number): number =>
  series[Math.max(0, Math.min(series.length - 1, Math.floor(at / historyStep)))] ?? 0;

/** The values of the history points that overlap a span. */
export const pointsIn = ({ historyStep }: Run, series: number[], { from, to }: Span): number[] =>
  series.slice(Math.max(0, Math.floor(from / historyStep)), Math.max(0, Math.ceil(to / historyStep)));

export const peakIn = (run: Run, series: number[], span: Span): number => Math.max(0, ...pointsIn(run, series, span));

/** A rate summed over a span. */
export function countIn({ historyStep, duration }: Run, series: number[], span: Span): number {
  const [from, to] = [Math.max(0, span.from), Math.min(duration, span.to)];
  let count = 0;
  for (let i = Math.floor(from / historyStep); i * historyStep < to; i++)
    count += (series[i] ?? 0) * Math.max(0, Math.min(to, (i + 1) * historyStep) - Math.max(from, i * historyStep));
  return count;
}

export const meanIn = (run: Run, series: number[], span: Span): number =>
  span.to > span.from ? countIn(run, series, span) / (span.to - span.from) : 0;

/** The window of about `length` seconds, in whole history points, with the highest score. */
export function worstSpan(run: Run, length: number, score: (span: Span) => number): Span {
  const { historyStep, duration } = run;
  const width = Math.min(duration, Math.ceil(length / historyStep) * historyStep);
  // Windows that overlap by four fifths find the worst closely enough, at a fraction of the cost.
  const stride = Math.max(1, Math.floor(width / historyStep / 5)) * historyStep;
  const spans = Array.from({ length: Math.ceil((duration - width) / stride) + 1 }, (_, i) => {
    const from = Math.min(i * stride, duration - width);
    return { from, to: from + width };
  });
  return highest(spans, score) ?? { from: 0, to: duration };
}

type Limited = Pick<QueueResult, 'limitedBy'>;

export const causeAt = ({ limitedBy }: Limited, at: number): Cause =>
  limitedBy.findLast(({ from }) => from <= at)?.cause ?? 'demand';

export const secondsUnder = ({ limitedBy }: Limited, cause: Cause, within?: Span): number =>
  sumOf(limitedBy, (span) =>
    span.cause === cause
      ? Math.max(0, Math.min(span.to, within?.to ?? span.to) - Math.max(span.from, within?.from ?? 0))
      : 0,
  );

const LIMITS_OF_A_RUNNING_QUEUE = ['cold-ramp', 'congestion', 'concurrency', 'rate-limit'] as const;

/** What held a running queue back for longest, if anything did. */
export function mainLimit(queue: Limited): Cause | undefined {
  const cause = highest(LIMITS_OF_A_RUNNING_QUEUE, (each) => secondsUnder(queue, each));
  return cause && secondsUnder(queue, cause) > 0 ? cause : undefined;
}
