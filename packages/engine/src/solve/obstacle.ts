import { applyEdits } from '../plan/edit.ts';
import { checkPlan } from '../plan/parse.ts';
import type { Plan } from '../plan/schema.ts';
import { laddersFor } from './remedies.ts';
import { type Attempt, repair } from './search.ts';
import type { Remedy } from './solution.ts';
import { errorsOf, type Trials } from './trial.ts';

/** Each remedy costs a search of its own, so they stop at this many simulations in all. */
const MOST_SIMULATIONS = 130;

/** Says what stops the closest plan that was found, and finds the least changes that would let one hold. */
export function explain(plan: Plan, closest: Attempt, trials: Trials): { reason: string; remedies: Remedy[] } {
  const failing = closest.trial.runs.filter((run) => errorsOf(run).length);
  const where =
    failing.length < closest.trial.runs.length
      ? ` under the ${failing.map(({ result }) => result.profile).join(' and ')} profile${failing.length > 1 ? 's' : ''}`
      : '';
  const ladders = laddersFor(plan, closest);
  const tried = new Set<string>();
  const works = ({ edits, summary }: Remedy): boolean => {
    const eased = checkPlan(applyEdits(plan, [{ path: 'scenarios' }, ...edits])).plan;
    if (!eased || tried.has(summary) || trials.simulations >= MOST_SIMULATIONS) return false;
    tried.add(summary);
    return repair(eased, trials).trial.errors.length === 0;
  };
  const remedies = ladders.flatMap((ladder) => ladder.find(works) ?? []);
  // Where no one change is enough, all of those that do not weaken an objective may be.
  const together = ladders
    .flatMap((ladder) => ladder[Math.min(2, ladder.length - 1)] ?? [])
    .filter(({ edits }) => !edits[0]?.path.startsWith('objectives'));
  const combined = {
    summary: together.map(({ summary }) => summary).join(' '),
    edits: together.flatMap(({ edits }) => edits),
  };
  return {
    reason: `Even the best settings found fail${where}. ${closest.trial.errors[0]?.message ?? ''}`,
    remedies: remedies.length || together.length < 2 || !works(combined) ? remedies : [combined],
  };
}
