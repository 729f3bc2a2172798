import { formatCount, formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { typeableBelow } from '../formulas/index.ts';
import { describeFailures, slowsQueue } from './checks.ts';
import { keepWarmCommand, stateCommand, updateCommands } from './commands.ts';
import { ceilingOf } from './history.ts';
import type { Reading, Subject } from './reading.ts';
import type { DiagnosedCause, DrainEstimate, Fix } from './schema.ts';
import { drainAt, drainOnRamp, type Goal, sizeLimits, throughputAt } from './sizing.ts';
import { THRESHOLDS } from './thresholds.ts';

interface Remedy {
  fix?: Fix;
  drain?: DrainEstimate;
}

type Remedies = (subject: Subject, reading: Reading, goal: Goal) => Remedy;

const fix = (summary: string, rest: Partial<Fix> = {}): Fix => ({ summary, cautions: [], options: [], ...rest });
const isRefusing = ({ failures }: Reading): boolean => (failures?.refused ?? 0) > THRESHOLDS.refusing;
const asItIs = (reading: Reading): DrainEstimate | undefined =>
  reading.dispatchRate === undefined ? undefined : drainAt('As things are', reading, reading.dispatchRate);

/** The one place that raises a limit. It never does so against a target that refuses or fails requests. */
const raiseLimits: Remedies = (subject, reading, goal) => {
  const { failures, depth, createRate, latency } = reading;
  if (failures && (isRefusing(reading) || slowsQueue(failures))) {
    const remedy = failures.status
      ? 'Scale or mend the target first, then diagnose again.'
      : 'If they are 429 or 503, scale the target first. If not, give their status and diagnose again.';
    const summary = `Do not raise the queue's limits: ${describeFailures(failures)}, and more load would make that worse. ${remedy}`;
    return { fix: fix(summary), drain: asItIs(reading) };
  }
  if (depth === undefined && createRate === undefined)
    return { fix: fix('Give the depth and the creation rate, which the new limits are worked out from.') };
  const { options, shortfall } = sizeLimits(subject, reading, goal);
  const chosen = options.find((option) => option.chosen);
  const change = chosen && updateCommands(subject, chosen);
  const cautions = shortfall ? [shortfall] : [];
  if (!chosen || !change) {
    const short = shortfall || options.some(({ slots }) => slots > (goal.targetLimit ?? slots));
    const missing = createRate === undefined ? 'creation rate' : depth === undefined && 'depth';
    const enough = missing
      ? `Give the ${missing}: the limits meet the goal if it is 0, and may not otherwise.`
      : 'Leave the limits as they are: they already meet the goal.';
    const summary = short ? 'The limits cannot go any higher. Make the handler faster, or add capacity.' : enough;
    return { fix: fix(summary, { options, cautions }), drain: asItIs(reading) };
  }
  const after = throughputAt(chosen, reading);
  if (!failures) cautions.push('Check first that no attempts end in 429 or 503. If any do, do not run this.');
  if (latency === undefined) cautions.push('The latency is not known, so the slots may bind before the new rate does.');
  else if (goal.targetLimit === undefined)
    cautions.push(
      `The target and what it calls must take ${formatCount(Math.round(after * latency), 'request')} at once and stay as fast. If they cannot, give the target's limit.`,
    );
  const drain = drainAt('After this', reading, after);
  const ramped = drainOnRamp('', reading, reading.dispatchRate ?? 0, after)?.range?.[1];
  if (drain?.seconds && ramped && ramped - drain.seconds >= 30)
    cautions.push(
      `Cloud Tasks may ramp up to the new rate, which would add up to ${formatDuration(ramped - drain.seconds)}.`,
    );
  return { fix: fix(`${change.summary}, for ${formatRate(after)}.`, { ...change.commands, options, cautions }), drain };
};

const relieveTarget: Remedies = (subject, reading, { targetLimit }) => {
  const { failures, dispatchRate = 0, latency } = reading;
  const healthy = { ...reading, failures: undefined };
  const recovery = (when: string): DrainEstimate | undefined =>
    drainOnRamp(when, healthy, dispatchRate, ceilingOf(subject, reading));
  if (!failures || (reading.cutAgo && !isRefusing(reading) && !slowsQueue(failures)))
    return {
      fix: fix('The errors have stopped. Wait: the rate climbs back by itself.'),
      drain: recovery('If they stay away'),
    };
  if (failures.share > THRESHOLDS.outage)
    return {
      fix: fix('The target is down. Pause the queue while you mend it, so that tasks keep their attempts.', {
        command: stateCommand(subject, 'pause'),
        undo: stateCommand(subject, 'resume'),
        cautions: ['Tasks keep arriving while it is paused, and it resumes cold.'],
      }),
      drain: recovery('Once the target is mended and the queue resumed'),
    };
  if (failures.refused < failures.share / 2)
    return {
      fix: fix(
        'Mend the handler or roll it back. No setting of the queue stops these errors, and a higher limit adds to them.',
      ),
      drain: recovery('Once the errors stop'),
    };
  const accepted = dispatchRate * (1 - failures.share);
  const { maxConcurrentDispatches: slots, maxDispatchesPerSecond: rate } = subject.limits;
  const bySlots = targetLimit !== undefined && targetLimit < slots;
  const cap = bySlots ? { slots: targetLimit, rate } : { slots, rate: Math.min(rate, typeableBelow(accepted) || rate) };
  const change = updateCommands(subject, cap);
  const scale = 'Scale the target: it is refusing requests. Do not raise any limit of the queue.';
  if (!change) return { fix: fix(scale), drain: asItIs(reading) };
  const cautions = bySlots
    ? []
    : [`It may take more than ${formatRate(accepted)}. Raise the rate in steps while nothing fails.`];
  if (!failures.status)
    cautions.push('This assumes 429 or 503. Errors that load does not cause need a fix in the handler.');
  return {
    fix: fix(`${scale} ${change.summary} meanwhile, which is what it accepts, so that Cloud Tasks stops backing off.`, {
      ...change.commands,
      cautions,
    }),
    drain: bySlots && !latency ? undefined : drainAt('At that cap', healthy, throughputAt(cap, reading)),
  };
};

const REMEDIES: Record<DiagnosedCause, Remedies> = {
  concurrency: raiseLimits,
  'rate-limit': raiseLimits,
  congestion: relieveTarget,
  'cold-ramp': (subject, reading) => ({
    fix: fix(
      'Wait: no setting shortens the ramp, and a pause or a new queue starts it again. To avoid the next one, keep the queue active with a task a minute to a path that does nothing.',
      {
        command: keepWarmCommand(subject),
        cautions: [
          ...(subject.forcesPath
            ? [
                'This queue overrides the path of every task, so these reach the real handler, with no body. Run this only if it ignores them.',
              ]
            : []),
          'Set NOOP_URL to that path. To undo it, stop the loop. For good, let your producer or Cloud Scheduler send the tasks.',
          "A large spike may be ramped even so, since Google's pages disagree on that. The cold-bursts playbook works out the larger trickle that covers that case.",
        ],
      },
    ),
    drain: drainOnRamp('Left alone', reading, reading.dispatchRate ?? 0, ceilingOf(subject, reading)),
  }),
  paused: (subject, reading) => ({
    fix: fix('Resume the queue, once you know why it was paused.', {
      command: stateCommand(subject, 'resume'),
      undo: stateCommand(subject, 'pause'),
      cautions: [
        `It resumes cold, then climbs to ${formatRate(ceilingOf(subject, reading))} with up to ${formatNumber(subject.limits.maxConcurrentDispatches)} requests at once.`,
      ],
    }),
    drain: drainOnRamp('After this', reading, 0, ceilingOf(subject, reading)),
  }),
  demand: (subject, reading) => ({
    fix: fix(
      `Change nothing on the queue: its limits allow ${formatRate(ceilingOf(subject, reading))}. If you expected more tasks, look at what creates them.`,
      {
        cautions:
          reading.failures && slowsQueue(reading.failures)
            ? [`${describeFailures(reading.failures)}. Look at the target.`]
            : [],
      },
    ),
  }),
  unknown: (_, reading) => ({ drain: asItIs(reading) }),
};

export const remedyFor = (cause: DiagnosedCause, subject: Subject, reading: Reading, goal: Goal): Remedy =>
  REMEDIES[cause](subject, reading, goal);
