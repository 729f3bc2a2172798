import { formatCount, formatDuration, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { entry, highest, sumOf } from '../../base/lists.ts';
import { coldRampTime } from '../../formulas/drain.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { reachOf } from '../../model/reach.ts';
import { targetOf } from '../../model/states.ts';
import { Signal, signalOf } from '../../policy/status.ts';
import { eachQueue, type Found, rule } from '../rule.ts';
import { pointsIn, type QueueRun, type Run, secondsUnder } from '../run.ts';
import { confirmFailures, during, sentences, when } from '../wording.ts';

/** Throttling that holds a queue back for less than this is not worth a warning. */
const NOTABLE_SECONDS = 20;

/** A queue that idles until it is cold, and then makes its next tasks wait for the ramp. */
function coldBetweenBursts(run: Run, queue: QueueRun): Found[] {
  const { constants } = run;
  const [wentCold] = queue.wentColdAt;
  if (!constants || wentCold === undefined) return [];
  const resumes = queue.changes.filter(({ kind }) => kind === 'resume' || kind === 'recreate');
  const ramps = queue.measured.limitedBy.filter(({ cause, from, to }) => {
    const coldSince = queue.wentColdAt.findLast((at) => at < to);
    const explained = coldSince === undefined || resumes.some(({ at }) => at >= coldSince && at < to);
    return cause === 'cold-ramp' && !explained && to - from >= NOTABLE_SECONDS;
  });
  const [first, last, longest] = [ramps[0], ramps.at(-1), highest(ramps, ({ from, to }) => to - from)];
  if (!first || !last || !longest) return [];
  const limit = queue.settings.rateLimits.maxDispatchesPerSecond;
  return [
    {
      subject: queue,
      from: wentCold,
      to: last.to,
      message: `${queue.name} goes cold while idle, so its tasks wait ${ramps.length > 1 ? `${ramps.length} times, for up to` : 'for'} ${formatDuration(longest.to - longest.from)} from ${when(run, first.from)} while it ramps up again. Google advises a steady trickle of tasks to keep it warm.`,
      arithmetic: `Assumed (${run.profile} profile): cold after ${formatDuration(constants.idleAfter)} idle, then ${formatDuration(coldRampTime(constants, limit))} to climb from ${formatRate(Math.min(limit, constants.startRate))} to ${formatRate(limit)}.`,
      confirm: {
        metric: METRICS.delays,
        reading: 'It jumps with each burst, while attempts are all OK and their rate climbs in steps.',
      },
      field: 'assumptions.idleAfter',
    },
  ];
}

/** Failed attempts that count against each of the governor's two thresholds. */
function signalsOf(run: Run, queue: QueueRun): { overloads: number; errors: number } {
  const platform = targetOf(run, queue, 0).written.platform ?? 'http';
  const count = (signal: Signal): number =>
    sumOf(Object.entries(queue.measured.failedByStatus), ([status, failed]) =>
      signalOf(Number(status), platform) === signal ? failed : 0,
    );
  const overloads = count(Signal.overload);
  return { overloads, errors: overloads + count(Signal.error) };
}

/** Errors that slow a queue's healthy tasks too, where no overload has been reported for them. */
function errorsSlowQueue(run: Run, queue: QueueRun): Found[] {
  const { constants } = run;
  const held = secondsUnder(queue.measured, 'congestion');
  if (!constants || held < NOTABLE_SECONDS) return [];
  const spans = queue.measured.limitedBy.filter(({ cause }) => cause === 'congestion');
  const span = { from: entry(spans, 0).from, to: entry(spans, spans.length - 1).to };
  if ([...reachOf(run, queue, span.from).keys()].some((index) => entry(run.targets, index).overload)) return [];
  const { overloads, errors } = signalsOf(run, queue);
  const target = targetOf(run, queue, span.from);
  const lowest = Math.min(...pointsIn(run, queue.history.enforced, span).filter(Boolean));
  const [status] = highest(Object.entries(queue.measured.failedByStatus), ([, count]) => count) ?? [];
  const byOverload = overloads > errors / 2;
  return [
    {
      subject: queue,
      ...span,
      message: sentences(
        `Errors from ${target.name} make Cloud Tasks slow all of ${queue.name}, healthy tasks included, to as little as ${formatRate(lowest)} ${during(run, span)}.`,
        byOverload &&
          'Answer 429 or 503 only where you want that; other codes delay just the failed task until they are frequent.',
        'Google does not publish the size of the slowdown, so compare the profiles.',
      ),
      arithmetic: `Assumed (${run.profile} profile): over ${formatShare(byOverload ? constants.overloadShare : constants.errorShare)} of ${byOverload ? '429s and 503s' : 'server errors'} in ${formatDuration(constants.interval)} cuts the rate to ${formatShare(constants.cut)} of what was sent, and at least ${formatRate(constants.startRate)}. Tasks wait on that for ${formatDuration(held)}.`,
      confirm: confirmFailures(
        run,
        queue,
        'The rate of attempts falls as errors appear, while the depth climbs.',
        Number(status),
      ),
      field: `${target.path}.${byOverload ? 'errorStatus' : 'errorRate'}`,
    },
  ];
}

/** The chance of more than `threshold` × n failures in n attempts that each fail with chance `share`. */
function chanceOver(threshold: number, share: number, n: number): number {
  let logTerm = n * Math.log1p(-share);
  let below = 0;
  for (let k = 0; k <= threshold * n; k++) {
    below += Math.exp(logTerm);
    logTerm += Math.log(((n - k) / (k + 1)) * (share / (1 - share)));
  }
  return Math.max(0, 1 - below);
}

/** Counts cannot show the governor cutting by bad luck, or being spared by good luck. */
function nearThreshold(run: Run, queue: QueueRun): Found[] {
  const { constants } = run;
  const { attempts } = queue.measured.totals;
  if (run.method !== 'flow' || run.drawn || !constants || !attempts) return [];
  const { overloads, errors } = signalsOf(run, queue);
  if (!errors) return [];
  const busy = queue.history.dispatched.filter(Boolean).length * run.historyStep;
  const rate = attempts / queue.count / busy;
  const n = Math.max(1, Math.round(rate * constants.interval));
  const candidates = [
    { share: overloads / attempts, threshold: constants.overloadShare, what: '429 or 503', key: 'overloadShare' },
    { share: errors / attempts, threshold: constants.errorShare, what: 'a server error', key: 'errorShare' },
  ].map((each) => ({
    chance: each.share > 0 && each.share < 1 ? chanceOver(each.threshold, each.share, n) : 0,
    ...each,
  }));
  const near = highest(candidates, ({ chance }) => chance);
  // A queue that was cut anyway has its own finding, and one under the starting rate loses nothing by a cut.
  const matters =
    near &&
    (queue.cutAt.length === 0 || (near.share > near.threshold && near.chance < 0.9)) &&
    rate > constants.startRate;
  if (!matters || near.chance * (busy / constants.interval) < 0.5 || near.chance < 0.001) return [];
  return [
    {
      subject: queue,
      from: 0,
      to: run.duration,
      message: `${formatShare(near.share)} of the attempts of ${queue.name} end in ${near.what}, so near the ${formatShare(near.threshold)} that slows a queue that chance decides. The flow method cannot see that, so delays may be far longer: run the exact method, on one queue if the plan is large.`,
      arithmetic: `Among ${formatCount(n, 'attempt')} per ${formatDuration(constants.interval)}, the share is over ${formatShare(near.threshold)} in ${formatShare(near.chance)} of intervals: about ${formatNumber(Math.ceil((near.chance * busy) / constants.interval))} cuts per queue in this run.`,
      confirm: confirmFailures(
        run,
        queue,
        'The rate of attempts dips now and then, each time after a cluster of errors.',
      ),
      field: `assumptions.${near.key}`,
    },
  ];
}

export const THROTTLING_RULES = [
  rule({
    name: 'errors-slow-queue',
    severity: 'warning',
    harm: 'late',
    meaning: 'Errors make Cloud Tasks slow the whole queue for 20 s or more',
    checkRun: eachQueue(errorsSlowQueue),
  }),
  rule({
    name: 'cold-between-bursts',
    severity: 'warning',
    harm: 'late',
    meaning: 'A queue idles until it is cold, and its next tasks wait for the ramp',
    checkRun: eachQueue(coldBetweenBursts),
  }),
  rule({
    name: 'near-throttling',
    severity: 'warning',
    harm: 'unchecked',
    meaning: 'With the flow driver, errors are so near the threshold of throttling that chance decides',
    checkRun: eachQueue(nearThreshold),
  }),
];
