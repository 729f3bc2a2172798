import { formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { entry, highest, sumOf } from '../../base/lists.ts';
import { reachOf } from '../../model/reach.ts';
import { type QueueSetup, type Setup, settingsAt, targetOf } from '../../model/setup.ts';
import { TIMED_OUT } from '../../policy/status.ts';
import type { Finding } from '../../result/schema.ts';
import { ongoingRate } from '../arrivals.ts';
import { fateOf, oddsOf } from '../attempts.ts';
import { confirmCreations, sentences, whole, wholeRun } from '../wording.ts';
import { nameChildren } from './timeouts.ts';

/** The tasks that one task creates in a queue: as intended, and when runs that timed out create theirs too. */
interface Link {
  to: number;
  intended: number;
  withRepeats: number;
}

/** Queues that all create tasks for one another, and by how much each generation outnumbers the last. */
interface Cycle {
  queues: QueueSetup[];
  intended: number;
  withRepeats: number;
}

const MULTIPLIES = 1 + 1e-4;
const ROUNDS = 100;

function linksOf(setup: Setup, queue: QueueSetup, at: number): Link[] {
  const enqueues = [...reachOf(setup, queue, at)].flatMap(([index, calls]) =>
    settingsAt(entry(setup.targets, index), at).enqueues.map((each) => ({ ...each, perTask: each.perTask * calls })),
  );
  if (!enqueues.length) return [];
  const odds = oddsOf(setup, queue, at);
  const { errorRate, errorStatus } = settingsAt(targetOf(setup, queue, at), at);
  // A handler that its own timeout stops may have created its tasks already, so that counts as well.
  const timedOut = odds.tooSlow + (errorStatus === TIMED_OUT ? (1 - odds.tooSlow) * errorRate : 0);
  const repeats = timedOut * fateOf({ ...odds, poison: 0 }, settingsAt(queue, at).retryConfig).attempts;
  return enqueues
    .filter(({ perTask }) => perTask > 0)
    .map(({ queue: to, perTask, named }) => ({
      to,
      intended: perTask,
      withRepeats: perTask * (named ? 1 : 1 + repeats),
    }));
}

function reachable(from: number, next: (index: number) => number[]): Set<number> {
  const seen = new Set(next(from));
  for (const index of seen) for (const other of next(index)) seen.add(other);
  return seen;
}

/** The largest eigenvalue, by power iteration. Adding the identity keeps a ring of queues from oscillating. */
function gainOf(members: number[], links: Link[][], weight: (link: Link) => number): number {
  let mix = new Map(members.map((index) => [index, 1 / members.length]));
  let gain = 0;
  for (let round = 0; round < (members.length > 1 ? ROUNDS : 1); round++) {
    const next = new Map(mix);
    for (const [index, share] of mix) {
      for (const link of entry(links, index))
        if (mix.has(link.to)) next.set(link.to, (next.get(link.to) ?? 0) + share * weight(link));
    }
    const total = sumOf([...next.values()], (share) => share);
    mix = new Map([...next].map(([index, share]) => [index, share / total]));
    gain = total - 1;
  }
  return gain;
}

function cyclesOf(setup: Setup, at: number): Cycle[] {
  if (setup.targets.every((target) => !settingsAt(target, at).enqueues.length)) return [];
  const links = setup.queues.map((queue) => linksOf(setup, queue, at));
  const parents = setup.queues.map((): number[] => []);
  for (const [index, own] of links.entries()) for (const { to } of own) entry(parents, to).push(index);
  const placed = new Set<number>();
  return setup.queues.flatMap(({ index }) => {
    if (placed.has(index) || !entry(links, index).length) return [];
    const descendants = reachable(index, (each) => entry(links, each).map(({ to }) => to));
    if (!descendants.has(index)) return [];
    const members = [...reachable(index, (each) => entry(parents, each))]
      .filter((each) => descendants.has(each))
      .sort((a, b) => a - b);
    for (const member of members) placed.add(member);
    return [
      {
        queues: members.map((member) => entry(setup.queues, member)),
        intended: gainOf(members, links, ({ intended }) => intended),
        withRepeats: gainOf(members, links, ({ withRepeats }) => withRepeats),
      },
    ];
  });
}

/** The queues whose handlers, when the run ends, keep creating tasks for one another. */
export const endlessCycles = (setup: Setup): Set<number> =>
  new Set(
    cyclesOf(setup, setup.model.duration).flatMap(({ queues, withRepeats }) =>
      withRepeats >= 1 ? queues.map(({ index }) => index) : [],
    ),
  );

const about = (
  setup: Setup,
  lead: QueueSetup,
  at: number,
): Pick<Finding, 'rule' | 'severity' | 'subject' | 'from' | 'to'> => ({
  rule: 'enqueue-cycle',
  severity: 'warning',
  subject: lead.id,
  ...wholeRun(setup),
  from: at,
});

/** Tasks per second that keep joining a cycle from outside. */
const inflowOf = (setup: Setup, { queues }: Cycle): number =>
  sumOf(queues, ({ sources }) => sumOf(sources, (source) => ongoingRate(setup, source)));

/** Chains that neither multiply nor end, while traffic keeps starting new ones. */
function endlessChains(setup: Setup, cycle: Cycle, at: number): Finding {
  const lead = entry(cycle.queues, 0);
  const inflow = inflowOf(setup, cycle);
  return {
    ...about(setup, lead, at),
    message: `Each task of ${lead.name} leads to another, without end, so the load rises for as long as traffic starts new chains. Set perTask to the share of tasks that continue their chain.`,
    arithmetic: `${formatRate(inflow)} × 1 h = ${whole(inflow * 3600)} more chains every hour.`,
    confirm: confirmCreations('the rate keeps rising while the work from outside stays level.'),
    field: `${targetOf(setup, lead, at).path}.enqueues`,
  };
}

function finding(setup: Setup, cycle: Cycle, at: number): Finding {
  const { queues, intended, withRepeats } = cycle;
  if (withRepeats <= MULTIPLIES) return endlessChains(setup, cycle, at);
  const lead = entry(queues, 0);
  const target = targetOf(setup, lead, at);
  const byDesign = intended > MULTIPLIES;
  const gain = byDesign ? intended : withRepeats;
  const through =
    queues.length > 1
      ? `, by way of ${queues
          .slice(1, 4)
          .map(({ name }) => name)
          .join(' and ')},`
      : '';
  const makers = new Set(queues.flatMap((queue) => [...reachOf(setup, queue, at).keys()]));
  return {
    ...about(setup, lead, at),
    message: sentences(
      `Tasks of ${lead.name}${through} create more of their own kind, and each generation ${byDesign ? 'is' : 'can be'} ${formatShare(gain - 1)} larger than the last.`,
      byDesign
        ? 'Unless the handler stops by itself, only the rate limit bounds the work and the bill.'
        : 'An attempt that timed out and its retry can both continue the chain, so it forks until only the rate limit bounds the bill.',
    ),
    arithmetic: `One task leads to ${gain.toLocaleString('en-US', { maximumFractionDigits: 4 })}, so their number doubles every ${formatNumber(Math.LN2 / Math.log(gain))} generations.`,
    confirm: confirmCreations('the rate keeps rising with no new work from outside.'),
    field: `${target.path}.enqueues`,
    fix: byDesign
      ? undefined
      : {
          label: 'Give each task of the chain a fixed name',
          edits: [...makers].flatMap((index) => nameChildren(setup, entry(setup.targets, index))),
        },
  };
}

/** Cycles that multiply work, at the start or after an update of a target. Only the worst moment is reported. */
export function enqueueCycles(setup: Setup): Finding[] {
  const makers = setup.targets.filter(({ states }) => states.some(({ settings }) => settings.enqueues.length));
  // A plan with hundreds of updates is judged on its first few, to keep the cost bounded.
  const moments = [...new Set(makers.flatMap(({ states }) => states.map(({ at }) => at)))].slice(0, 10);
  const found = moments.map((at) => ({
    at,
    cycles: cyclesOf(setup, at).filter(
      (cycle) => cycle.withRepeats > MULTIPLIES || (cycle.intended > 1 / MULTIPLIES && inflowOf(setup, cycle) > 0),
    ),
  }));
  const worst = highest(found, ({ cycles }) => sumOf(cycles, ({ withRepeats }) => withRepeats));
  return worst ? worst.cycles.map((cycle) => finding(setup, cycle, worst.at)) : [];
}
