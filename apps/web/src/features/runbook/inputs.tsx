import { formatNumber } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { usePlan } from '../../state/plan-store.ts';
import { objectivesSummary, queueSummary, targetDescription, trafficSummary } from '../../state/summaries.ts';

/** So that the review stays on one page. */
const MOST_LISTED = 4;

/** The numbers that the verdict rests on, for a reader who has the page but not the editor. */
export function Inputs(): ReactElement {
  const plan = usePlan((state) => state.plan);
  const groups = {
    Traffic: (plan.traffic ?? []).map(trafficSummary),
    'Queues, at the start': plan.queues.map((queue) => `${queue.id}: ${queueSummary(queue)}`),
    Targets: plan.targets.map((target) => `${target.id}: ${targetDescription(target)}`),
    Objectives: [objectivesSummary(plan)],
  };
  return (
    <dl className="runbook-inputs">
      {Object.entries(groups).map(([name, lines]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>
            {lines.slice(0, MOST_LISTED).join('\n') || 'none'}
            {lines.length > MOST_LISTED && `\nand ${formatNumber(lines.length - MOST_LISTED)} more`}
          </dd>
        </div>
      ))}
    </dl>
  );
}
