// Compares the flow driver with the exact one on seeded random plans. Usage: npx tsx bench/agreement.ts [FIRST_SEED] [PLANS]
import type { Plan, Result } from '@rampwise/engine';
import { simulate } from '@rampwise/engine/simulate';
import { randomPlan } from '../packages/engine/src/testing/random-plan.ts';
import { median } from './section.ts';

/** Large enough that chance alone moves few totals by 2%, small enough for hundreds of exact runs. */
const TASKS = 400_000;

interface Comparison {
  seed: number;
  reference: Result;
  other: Result;
  gap: number;
}

/** The largest difference among the totals: attempts as a share of the attempts, the rest as shares of the tasks. */
function gapOf({ totals: reference }: Result, { totals: other }: Result): number {
  const keys = ['created', 'attempts', 'succeeded', 'dropped', 'remaining'] as const;
  return Math.max(
    ...keys.map((key) => Math.abs(other[key] - reference[key]) / reference[key === 'attempts' ? key : 'created']),
  );
}

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const worstDelay = ({ queues }: Result): number => Math.max(...queues.map(({ firstDelay }) => firstDelay?.p99 ?? 0));
const isNear = (reference: number | null, other: number | null, share: number, seconds: number): boolean =>
  reference === null || other === null
    ? reference === other
    : Math.abs(other - reference) <= reference * share + seconds;

/** No target refuses a request and no queue is slowed for errors. */
const isUntroubled = ({ queues, targets }: Result): boolean =>
  targets.every(({ rejected }) => rejected === 0) &&
  queues.every(({ limitedBy }) => limitedBy.every(({ cause }) => cause !== 'congestion'));

function summarise(comparisons: Comparison[]): Record<string, string> {
  const shareWith = (holds: (comparison: Comparison) => boolean): string =>
    percent(comparisons.filter(holds).length / comparisons.length);
  const untroubled = comparisons.filter(({ other }) => isUntroubled(other));
  const gaps = comparisons.map(({ gap }) => gap);
  return {
    'Same verdict': shareWith(({ reference, other }) => reference.verdict === other.verdict),
    'Misses a failure': shareWith(({ reference, other }) => reference.verdict === 'fail' && other.verdict !== 'fail'),
    'Fails a plan that holds': shareWith(
      ({ reference, other }) => reference.verdict !== 'fail' && other.verdict === 'fail',
    ),
    'Totals within 2%': shareWith(({ gap }) => gap <= 0.02),
    'Totals within 10%': shareWith(({ gap }) => gap <= 0.1),
    'Totals within 2%, where the run shows no refusal and no congestion': `${untroubled.filter(({ gap }) => gap <= 0.02).length} of ${untroubled.length}`,
    'Median gap in totals': percent(median(gaps)),
    'Largest gap in totals': percent(Math.max(...gaps)),
    'drainedAt within 5% + 10 s': shareWith(({ reference, other }) =>
      isNear(reference.drainedAt, other.drainedAt, 0.05, 10),
    ),
    'finishedAt within 5% + 10 s': shareWith(({ reference, other }) =>
      isNear(reference.finishedAt, other.finishedAt, 0.05, 10),
    ),
    'p99 first delay within 10% + 1 s': shareWith(({ reference, other }) =>
      isNear(worstDelay(reference), worstDelay(other), 0.1, 1),
    ),
  };
}

const [firstSeed = 30_001, plans = 400] = process.argv.slice(2).map(Number);
const flow: Comparison[] = [];
const chance: Comparison[] = [];
for (let seed = firstSeed; seed < firstSeed + plans; seed++) {
  const plan: Plan = randomPlan(seed, TASKS);
  const reference = simulate(plan, { method: 'exact' });
  const compare = (other: Result): Comparison => ({ seed, reference, other, gap: gapOf(reference, other) });
  flow.push(compare(simulate(plan, { method: 'flow' })));
  chance.push(compare(simulate({ ...plan, seed: seed + 1 }, { method: 'exact' })));
}

const failing = flow.filter(({ reference }) => reference.verdict === 'fail').length;
console.log(`${plans} plans from seed ${firstSeed}; ${failing} fail under the exact driver.\n`);
console.log('| Against the exact driver | Flow | Exact, another seed |\n|---|---|---|');
const byChance = summarise(chance);
for (const [what, figure] of Object.entries(summarise(flow)))
  console.log(`| ${what} | ${figure} | ${byChance[what]} |`);
console.log('\nPlans with another verdict or a gap over 10%:');
for (const { seed, reference, other, gap } of flow) {
  if (gap > 0.1 || reference.verdict !== other.verdict)
    console.log(
      `seed ${seed} (${reference.profile}): exact ${reference.verdict}, flow ${other.verdict}, gap ${percent(gap)}`,
    );
}
