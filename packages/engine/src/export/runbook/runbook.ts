import { seconds } from '../../base/duration.ts';
import { formatDuration, formatShare } from '../../base/format.ts';
import { describeProblem } from '../../base/problem.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { notesOf } from '../../model/notes.ts';
import { lanesOf, timelineOf } from '../../model/timeline.ts';
import type { Plan } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { parseStart, startingAt } from '../clock.ts';
import { Forecast, MARGIN, SAMPLE_PERIOD } from '../forecast.ts';
import { titleOf } from '../formats/document.ts';
import { checkExportable, listed, oneLine } from '../plain-text.ts';
import { splitsOf } from '../splits.ts';
import { apiWarnings, placeWarnings } from '../warnings.ts';
import { asOperated, withPausesFirst } from './as-operated.ts';
import { withChecks } from './checks.ts';
import { costOf } from './cost.ts';
import { overviewOf } from './overview.ts';
import { preparation, stopEverything } from './preparation.ts';
import { queueSteps } from './queue-steps.ts';
import { expectationOf } from './readings.ts';
import type { Draft, Runbook, RunbookStep } from './schema.ts';
import { checkSize } from './size.ts';
import { createErrorSteps, targetSteps } from './target-steps.ts';
import { trafficSteps } from './traffic-steps.ts';

export interface RunbookOptions {
  /** The clock time of T+0, as in `2027-01-05T09:00Z`. Without it, steps have only their T+ times. */
  start?: string;
  onProgress?: (done: number) => void;
}

/** Within one instant: queues and targets are made ready before traffic arrives, and checks come last. */
const ORDER: Record<RunbookStep['kind'], number> = {
  prepare: 0,
  'what-if': 1,
  target: 1,
  queue: 2,
  split: 3,
  producer: 3,
  verify: 4,
  wait: 5,
  check: 6,
};

function draftsOf(plan: Plan): Draft[] {
  const duration = seconds(plan.duration);
  const lanes = lanesOf(plan);
  const timeline = timelineOf(plan, lanes).filter(({ at }) => at < duration);
  const timed = [
    ...targetSteps(plan, timeline),
    ...createErrorSteps(plan),
    ...queueSteps(plan, lanes, timeline),
    ...trafficSteps(plan),
  ].filter(({ at }) => at < duration);
  const drafts = [...preparation(plan), ...timed.sort((a, b) => a.at - b.at || ORDER[a.kind] - ORDER[b.kind])];
  checkSize(drafts.length);
  return drafts;
}

function stepsOf(plan: Plan, drafts: Draft[], forecast: Forecast): RunbookStep[] {
  const { duration } = forecast.result;
  const instants = drafts.filter(({ queues, kind }) => queues ?? kind === 'what-if').map(({ at }) => at);
  return drafts.map(({ queues = [], notes = [], stopIf = [], ...draft }, i): RunbookStep => {
    const step = { number: i + 1, ...draft, notes, stopIf };
    if (!queues.length) return step;
    // A check changes nothing, so it looks back; any other step is judged by what follows it.
    const isCheck = draft.kind === 'check';
    const next = instants.find((instant) => instant > draft.at) ?? duration;
    const checkAt = isCheck
      ? draft.at
      : Math.min(next, draft.at + Math.max(RAMP_RULE.everySeconds, 2 * forecast.result.step));
    const at = isCheck ? Math.max(0, draft.at - SAMPLE_PERIOD) : draft.at;
    if (!isCheck && !forecast.resolves(at, checkAt))
      return {
        ...step,
        stopIf: [...stopIf, 'The next step, which comes too soon for readings of this one, is above its stop levels.'],
      };
    const expected = expectationOf(plan, forecast, queues, { at, checkAt });
    const readings = isCheck ? expected.readings.map(({ before: _, ...reading }) => reading) : expected.readings;
    return {
      ...step,
      notes: [...notes, ...expected.notes],
      expect: { at: checkAt, readings },
      stopIf: [...stopIf, ...expected.stopIf],
    };
  });
}

function guideOf({ result }: Forecast): string[] {
  const short = (metric: string): string => metric.slice(metric.indexOf('/') + 1);
  return [
    result.profiles
      ? "Ranges span the slow, typical and fast profiles, which are our assumptions about Cloud Tasks' throttling: Google publishes no constants for it."
      : 'The plan turns throttling off, so the readings leave out the cold ramp and the slowdown after errors.',
    `In Cloud Monitoring, Created is ${short(METRICS.requests)} for CreateTask; Attempts and Not OK are ${short(METRICS.attempts)}; Depth is ${short(METRICS.depth)}; Delay is ${short(METRICS.delays)}. Sum them over a group, but for the delay.`,
    `Depth is as at its time; the other readings cover the ${formatDuration(Math.max(SAMPLE_PERIOD, result.step))} before it. Metrics appear up to four minutes late, so read the point for that time, and watch the target's own metrics meanwhile.`,
    `Stop levels are ours: ${formatShare(MARGIN.share)} and a little more above the worst minute expected until the time of the reading. To stop, undo the step, or stop everything.`,
    'If a step runs late, move all later steps by as much. Never shorten a gap to catch up.',
  ];
}

function placeholderWarnings(plan: Plan, drafts: Draft[]): string[] {
  const variables = drafts.flatMap(
    ({ command = '' }) => command.match(/(?<="\$\{)(\w*SERVICE|\w+_VERSION|PROJECT)(?=:\?\}")/g) ?? [],
  );
  return [
    ...(variables.length
      ? [
          `The plan leaves some names open. Set ${listed([...new Set(variables)], 5)} in your shell, or the commands refuse to run.`,
        ]
      : []),
    ...splitsOf(plan).flatMap(({ platform, queue }) =>
      platform
        ? []
        : [`${queue}: the split names no platform, so the commands are for App Engine, splitting at random.`],
    ),
  ];
}

/** The ordered steps that carry out a validated plan. It simulates the plan under each profile for their readings. */
export function buildRunbook(written: Plan, options: RunbookOptions = {}): Runbook {
  checkExportable(written);
  const start = options.start === undefined ? undefined : parseStart(options.start);
  const { plan, warnings } = asOperated(written);
  const drafts = draftsOf(plan);
  const forecast = new Forecast(withPausesFirst(plan), options.onProgress);
  const { result, runs } = forecast;
  const runbook: Runbook = {
    title: titleOf(plan),
    description: oneLine(plan.description ?? '') || undefined,
    duration: result.duration,
    verdict: result.verdict,
    summary: result.summary,
    method: result.method,
    profiles: runs.map(({ profile, verdict }) => ({ profile, verdict })),
    findings: forecast.findings,
    assumptions: forecast.assumptions,
    warnings: [
      ...warnings,
      ...placeWarnings(plan, plan.queues),
      ...placeholderWarnings(plan, drafts),
      ...apiWarnings(plan, plan.queues),
      ...notesOf(written).map(describeProblem),
    ],
    guide: guideOf(forecast),
    overview: overviewOf(forecast),
    cost: costOf(plan, runs),
    stop: stopEverything(plan),
    steps: stepsOf(plan, withChecks(plan, drafts, forecast), forecast),
  };
  return start === undefined ? runbook : startingAt(runbook, start);
}
