import { formatCount, formatMoment, formatRate, formatShare } from '../../base/format.ts';
import { sumOf } from '../../base/lists.ts';
import type { QueueSetup, Setup } from '../../model/setup.ts';
import { firstTaskAt } from '../../model/sources.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { Finding } from '../../result/schema.ts';
import type { QueueRun, Run } from '../run.ts';
import { confirmCreations, whole, wholeRun } from '../wording.ts';

/** Interleaved queues are exempt from 500/50/5 only on these terms, so breaking one is an error as a breach is. */
const BROKEN = { rule: 'interleave-limit', severity: 'error' } as const;

/** Queues count as added when their first task arrives. */
const addedAt = ({ sources, model }: QueueSetup): number =>
  model.backlog || !sources.length ? 0 : Math.min(...sources.map(firstTaskAt));

export function interleavesTooMany(setup: Setup, queue: QueueSetup): Finding[] {
  const host = setup.queues.find(({ id }) => id === queue.written.interleaves);
  const at = host && addedAt(queue);
  if (!host || at === undefined || !Number.isFinite(at)) return [];
  const rounds = setup.queues
    .filter(({ written }) => written.interleaves === host.id)
    .map((each) => ({ count: each.count, at: addedAt(each), index: each.index }))
    .filter((each) => each.at < at || (each.at === at && each.index <= queue.index));
  const added = sumOf(rounds, (round) => (round.at > at - RAMP_RULE.everySeconds ? round.count : 0));
  const existing = host.count + sumOf(rounds, ({ count }) => count) - added;
  const allowed = Math.floor(existing * RAMP_RULE.growth);
  if (added <= allowed) return [];
  const room = allowed - (added - queue.count);
  const resizable =
    room >= 1 && !setup.plan.events?.some((event) => 'part' in event && event.part && event.queue === queue.id);
  const peak = sumOf(queue.sources, ({ segments }) => segments.reduce((most, { rate }) => Math.max(most, rate), 0));
  return [
    {
      ...BROKEN,
      subject: queue.id,
      ...wholeRun(setup),
      from: at,
      message: `${formatCount(added, 'queue')} ${added === 1 ? 'is' : 'are'} interleaved among the ${whole(existing)} of ${host.name} within five minutes at ${formatMoment(at)}, and Google allows ${whole(allowed)}. Add the rest in a later round.`,
      arithmetic: `${formatShare(RAMP_RULE.growth)} of ${formatCount(existing, 'queue')} = ${whole(allowed)} every five minutes.`,
      confirm: confirmCreations(
        'grouped by queue_id, count the queues that got their first call in the last five minutes.',
      ),
      field: `${queue.path}.count`,
      fix:
        resizable && peak / room <= RAMP_RULE.startRate
          ? { label: `Interleave ${formatCount(room, 'queue')}`, edits: [{ path: `${queue.path}.count`, value: room }] }
          : undefined,
    },
  ];
}

export function interleavedTooFast(run: Run, queue: QueueRun): Finding[] {
  const { peakRate } = queue.creations;
  const each = peakRate / queue.count;
  if (!queue.written.interleaves || each <= RAMP_RULE.startRate * (1 + RAMP_RULE.tolerance)) return [];
  const over = (rate: number): boolean => rate / queue.count > RAMP_RULE.startRate;
  const from = Math.max(0, queue.history.created.findIndex(over)) * run.historyStep;
  return [
    {
      ...BROKEN,
      subject: queue.id,
      from,
      to: Math.min(
        run.duration,
        Math.max(from + run.historyStep, (queue.history.created.findLastIndex(over) + 1) * run.historyStep),
      ),
      message: `Each interleaved queue of ${queue.name} takes up to ${formatRate(each)} from ${formatMoment(from)}, and Google exempts them from 500/50/5 only under ${formatRate(RAMP_RULE.startRate)}. Send them less, or add more in a later round.`,
      arithmetic: `${formatRate(peakRate)} / ${formatCount(queue.count, 'queue')} = ${formatRate(each)}; it takes ${formatCount(Math.floor(peakRate / RAMP_RULE.startRate) + 1, 'queue')}.`,
      confirm: confirmCreations(`grouped by queue_id, the new queues are over ${formatRate(RAMP_RULE.startRate)}.`),
      field: queue.sources[0] ? `traffic[${queue.sources[0].traffic}]` : `${queue.path}.count`,
    },
  ];
}
