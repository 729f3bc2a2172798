import type { Model } from '../model/model.ts';
import type { Profile } from '../policy/profiles.ts';
import type { Recording } from '../record/recording.ts';
import type { Finding, ProfileResult, Result } from '../result/schema.ts';
import { assumptionsOf } from './assumptions.ts';
import { bottleneckOf, highTpsOf } from './bottleneck.ts';
import { findingsOfSetup } from './config-findings.ts';
import { costOf } from './cost.ts';
import { inOrder, verdictOf } from './order.ts';
import { outlooksOf } from './outlook.ts';
import { backlogAtEnd } from './rules/backlog.ts';
import { tasksDropped } from './rules/dropped.ts';
import { endlessCycles } from './rules/enqueue-cycle.ts';
import { dropsExpected } from './rules/expected-drops.ts';
import { interleavedTooFast } from './rules/interleaving.ts';
import { tooFewQueues } from './rules/more-capacity.ts';
import { objectivesMissed } from './rules/objectives.ts';
import { outageOutlastsRetries } from './rules/outages.ts';
import { lastingOverload, targetOverload } from './rules/overload.ts';
import { producerTrouble } from './rules/producer.ts';
import { requestQuota } from './rules/quotas.ts';
import { creationSpike, rampOfFamily, rampOfQueue, rampOfTarget } from './rules/ramp.ts';
import { retryStorm } from './rules/retries.ts';
import { noTraffic, runIncomplete, runTooShort } from './rules/short-run.ts';
import { coldBetweenBursts, errorsSlowQueue, nearThreshold } from './rules/throttling.ts';
import { duplicates } from './rules/timeouts.ts';
import { type Run, runOf } from './run.ts';
import { summaryOf } from './summary.ts';

export { combineProfiles } from './profiles.ts';

/** Within a severity the order here stands, and the summary quotes the first: lost work, then causes, then effects. */
function findingsOf(run: Run): Finding[] {
  const each = <Subject>(subjects: Subject[], rule: (run: Run, subject: Subject) => Finding[]): Finding[] =>
    subjects.flatMap((subject) => rule(run, subject));
  const { queues, targets, families, complete } = run;
  const outlooks = outlooksOf(run, endlessCycles(run));
  const dropped = tasksDropped(run, outlooks);
  const atEnd = complete ? each(outlooks, backlogAtEnd) : [];
  // A finding about the end of the run already says how many queues it would take.
  const keepingUp = outlooks.filter(
    ({ queue }) => !atEnd.some(({ subject, rule }) => subject === queue.id && rule !== 'unfinished'),
  );
  return inOrder([
    ...dropped,
    ...each(queues, producerTrouble),
    ...each(queues, outageOutlastsRetries),
    ...(dropped.length ? [] : dropsExpected(run, outlooks)),
    ...each(targets, targetOverload),
    ...each(targets, lastingOverload),
    ...(complete ? runTooShort(run, outlooks) : runIncomplete(run)),
    ...atEnd,
    ...each(queues, rampOfQueue),
    ...each(families, rampOfFamily),
    ...each(queues, interleavedTooFast),
    ...each(targets, rampOfTarget),
    ...objectivesMissed(run, outlooks),
    ...findingsOfSetup(run),
    ...each(keepingUp, tooFewQueues),
    ...each(targets, duplicates),
    ...each(queues, errorsSlowQueue),
    ...each(queues, retryStorm),
    ...each(queues, coldBetweenBursts),
    ...each(queues, creationSpike),
    ...each(queues, nearThreshold),
    ...requestQuota(run),
    ...noTraffic(run),
  ]);
}

/** Turns what a run measured into its result. Findings read only the history, so the step asked for changes none. */
export function judge(
  model: Model,
  recording: Recording,
  how: { method: Result['method']; profile: Profile },
): ProfileResult {
  const run = runOf(model, recording, how);
  const findings = findingsOf(run);
  const queues = run.queues.map((queue) => ({
    ...queue.measured,
    highTps: highTpsOf(run, queue),
    bottleneck: bottleneckOf(run, queue),
  }));
  const measured = { duration: run.duration, ...run.outcome, step: recording.step, queues };
  return {
    method: how.method,
    profile: how.profile,
    verdict: verdictOf(findings),
    summary: summaryOf(measured, findings),
    ...measured,
    targets: run.targets.map((target) => target.measured),
    findings,
    cost: costOf(run),
    assumptions: assumptionsOf(run),
    notes: model.notes,
  };
}
