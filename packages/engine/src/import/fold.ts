import type { PlanQueue } from '../plan/schema.ts';

/** Identical queues whose names count up by one. */
interface NumberedRun {
  members: PlanQueue[];
  names: { prefix: string; first: number; digits: number };
}

const NUMBERED = /^(.{0,90}?)(\d{1,9})$/;

function nextName({ members, names }: NumberedRun): string {
  return names.prefix + String(names.first + members.length).padStart(names.digits, '0');
}

export function numberedRuns(queues: PlanQueue[]): NumberedRun[] {
  const numbered = queues.flatMap((queue) => {
    const [, prefix = '', digits] = NUMBERED.exec(queue.id) ?? [];
    return digits ? [{ queue, names: { prefix, first: Number(digits), digits: digits.length } }] : [];
  });
  const runs: NumberedRun[] = [];
  const awaited = new Map<string, NumberedRun>();
  for (const { queue, names } of numbered.sort((a, b) => a.names.first - b.names.first)) {
    const settings = JSON.stringify({ ...queue, id: undefined });
    const run = awaited.get(queue.id + settings) ?? { members: [], names };
    if (run.members.push(queue) === 2) runs.push(run);
    awaited.set(nextName(run) + settings, run);
  }
  return runs;
}

/** The group that stands for each run's first member, and nothing for the others. */
export function foldRuns(runs: NumberedRun[], takenIds: Set<string>): Map<PlanQueue, PlanQueue | undefined> {
  const replacements = new Map<PlanQueue, PlanQueue | undefined>();
  for (const { members, names } of runs) {
    for (const member of members) replacements.set(member, undefined);
    const [first] = members;
    if (!first) continue;
    const stem = names.prefix.replace(/-$/, '');
    const { id: firstId, ...settings } = first;
    const id = stem && !takenIds.has(stem) ? stem : firstId;
    takenIds.add(id);
    replacements.set(first, { id, count: members.length, names, ...settings });
  }
  return replacements;
}
