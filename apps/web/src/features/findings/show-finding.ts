import type { Finding, Plan } from '@rampwise/engine';
import { targetsBehind } from '../../charts/plan-markers.ts';
import { useView } from '../../state/view-store.ts';

/** A span is shown with this share of its length, or a minute, on either side. */
const CONTEXT = { share: 0.25, seconds: 60 };
/** On narrower screens the editor would cover the charts. */
const EDITOR_BESIDE = '(min-width: 1101px)';

/** Turns the timeline to a finding's queue and span, and the editor to its field. */
export function showFinding(finding: Finding, plan: Plan, duration: number): void {
  const view = useView.getState();
  const { subject, from, to, field } = finding;
  const ids = [...(view.queueId ? [view.queueId] : []), ...plan.queues.map(({ id }) => id)];
  const queueId = ids.find((id) => id === subject) ?? ids.find((id) => targetsBehind(plan, id).includes(subject));
  const margin = Math.max(CONTEXT.seconds, (to - from) * CONTEXT.share);
  const zoom = { from: Math.max(0, from - margin), to: Math.min(duration, to + margin) };
  if (queueId) view.selectQueue(queueId);
  view.selectFinding(finding);
  view.setZoom(zoom.to - zoom.from < duration ? zoom : null);
  view.setTab('timeline');
  if (field && matchMedia(EDITOR_BESIDE).matches) view.revealField(field);
}
