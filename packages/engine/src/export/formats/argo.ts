import { stringify } from 'yaml';
import { seconds } from '../../base/duration.ts';
import { formatMoment } from '../../base/format.ts';
import { InputError } from '../../base/problem.ts';
import { indexesOf } from '../../model/settings.ts';
import { sourcesOf } from '../../model/sources.ts';
import type { Plan } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { type PercentStep, percentSteps, roundedDown, splitsOf } from '../splits.ts';
import { type Document, titleOf } from './document.ts';

interface Rollout {
  queue: string;
  steps: PercentStep[];
}

/** A rising ramp is the rollout of a release that creates all of its traffic: each rate is a share of the last. */
function rampRollouts(plan: Plan): Rollout[] {
  return sourcesOf(plan, indexesOf(plan)).flatMap(({ traffic, segments }) => {
    const ramp = plan.traffic?.[traffic];
    if (ramp?.kind !== 'ramp' || ramp.growth <= 0 || !segments.length) return [];
    const peak = ramp.peakRate ?? segments.at(-1)?.rate ?? 1;
    return [
      { queue: ramp.queue, steps: segments.map(({ from, rate }) => ({ at: from, percent: (100 * rate) / peak })) },
    ];
  });
}

function canary({ queue, steps }: Rollout): Document {
  // Weights are whole numbers, so tenths of a percent need a scale of 1,000.
  const scale = steps.every(({ percent }) => Number.isInteger(roundedDown(percent, 0.1))) ? 1 : 10;
  const weights = steps.map(({ percent }) => roundedDown(percent * scale, 1));
  const list = steps.flatMap(({ at }, i) => {
    const next = steps[i + 1];
    const pause = next ? [{ pause: { duration: `${Math.ceil(next.at - at)}s` } }] : [];
    // Argo promotes the new version in full after the last step, unless that is an endless pause.
    const hold = !next && weights[i] !== 100 * scale ? [{ pause: {} }] : [];
    return [{ setWeight: weights[i] }, ...pause, ...hold];
  });
  const steep = steps.find((_, i) => {
    const [from = 0, to = 0] = i ? weights.slice(i - 1, i + 1) : [];
    return from > 0 && to > from * (1 + RAMP_RULE.growth + RAMP_RULE.tolerance);
  });
  const strategy = { canary: { ...(scale > 1 && { trafficRouting: { maxTrafficWeight: 100 * scale } }), steps: list } };
  return {
    text: `# Towards the queue ${queue}, from ${formatMoment(steps[0]?.at ?? 0)}.\n${stringify({ spec: { strategy } })}`,
    warnings: [
      ...(scale > 1
        ? [
            `${queue}: weights are out of 1,000 and rounded down, so add a traffic router that honours maxTrafficWeight.`,
          ]
        : []),
      ...(steep ? [`${queue}: the weight at ${formatMoment(steep.at)} is more than 50% above the one before it.`] : []),
    ],
  };
}

/** The `strategy` of an Argo Rollout for each traffic split and each rising ramp. */
export function argoSteps(plan: Plan): Document {
  const splits = splitsOf(plan).map((split) => ({ queue: split.queue, steps: percentSteps(plan, split) }));
  const documents = [...splits, ...rampRollouts(plan)].filter(({ steps }) => steps.length).map(canary);
  if (!documents.length) {
    throw new InputError({
      path: 'traffic',
      message: `Argo Rollouts steps come from a traffic split or a rising ramp, and the plan has neither before ${formatMoment(seconds(plan.duration))}. Add one.`,
    });
  }
  return {
    text: `# Argo Rollouts steps of: ${titleOf(plan)}\n${documents.map(({ text }) => text).join('---\n')}`,
    warnings: [
      "Merge this into the Rollout of the service that creates the tasks. It holds no queue settings, and does not check the runbook's readings between steps. Without a traffic router, Argo can only approximate a weight by pod counts.",
      ...documents.flatMap(({ warnings }) => warnings),
    ],
  };
}
