import { joined } from '../base/lists.ts';
import type { Model } from '../model/model.ts';
import type { Profile } from '../policy/profiles.ts';
import type { Recording } from '../record/recording.ts';
import type { ProfileResult, Result } from '../result/schema.ts';
import { assumptionsOf } from './assumptions.ts';
import { blamedSpans, bottleneckOf, highTpsOf } from './bottleneck.ts';
import { costOf } from './cost.ts';
import { findingsOf, slacksOf } from './findings.ts';
import { queueLoad, targetLoad } from './load.ts';
import { runOf } from './run.ts';
import { sizingOf } from './sizing.ts';
import { concluded } from './standing.ts';

export { combineProfiles, withSampling } from './several-runs.ts';

/** Turns what a run measured into its result. Findings read only the history, so the step asked for changes none. */
export function judge(
  model: Model,
  recording: Recording,
  how: { method: Result['method']; drawn?: boolean; profile: Profile },
): ProfileResult {
  const run = runOf(model, recording, how);
  const findings = findingsOf(run);
  const sizing = sizingOf(run, findings);
  return concluded(run.plan, {
    method: how.method,
    profile: how.profile,
    duration: run.duration,
    ...run.outcome,
    step: recording.step,
    queues: run.queues.map((queue) =>
      joined(queue.measured, {
        verdict: 'pass' as const,
        limitedBy: blamedSpans(run, queue),
        highTps: highTpsOf(run, queue),
        bottleneck: bottleneckOf(run, queue),
        load: queueLoad(run, queue),
        sizing: sizing(queue),
      }),
    ),
    targets: run.targets.map((target) => ({ ...target.measured, verdict: 'pass', load: targetLoad(run, target) })),
    findings,
    slacks: slacksOf(run, findings),
    cost: costOf(run),
    assumptions: assumptionsOf(run),
    notes: model.notes,
  });
}
