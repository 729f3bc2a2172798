import {
  type Finding,
  formatDuration,
  formatMoment,
  formatMoney,
  formatNumber,
  type ProfileResult,
  type QueueResult,
  type Result,
  VERDICT_WORDS,
  type Verdict,
} from '@rampwise/engine';
import { wrap } from './output.ts';
import { table } from './table.ts';

export const verdictText = (verdict: Verdict): string => VERDICT_WORDS[verdict].toUpperCase();

const MOST_SPANS = 8;

export function findingText({ severity, rule, subject, message, arithmetic, confirm, fix }: Finding): string {
  const confirmation =
    confirm && [confirm.reading, confirm.metric, confirm.logFilter?.replaceAll('\n', ' ')].filter(Boolean).join('\n');
  const details = Object.entries({ arithmetic, confirm: confirmation, fix: fix?.label }).flatMap(([label, text]) =>
    text ? [wrap(text, `  ${label.padEnd(10)} `)] : [],
  );
  return [`${severity} ${rule} (${subject})`, wrap(message, '  '), ...details].join('\n');
}

function queueTable(queues: QueueResult[]): string {
  return table(
    ['Queue', '>Created', '>Attempts', '>Succeeded', '>Dropped', '>Left', '>Peak backlog', '>p99 wait'],
    queues.map(({ id, count, totals, peakDepth, firstDelay }) => [
      count > 1 ? `${id} (${formatNumber(count)} queues)` : id,
      ...[totals.created, totals.attempts, totals.succeeded, totals.dropped, totals.remaining, peakDepth].map(
        formatNumber,
      ),
      firstDelay ? formatDuration(firstDelay.p99) : '-',
    ]),
  );
}

function limitTable(queues: QueueResult[]): string {
  const rows = queues.flatMap(({ id, limitedBy }) => {
    const spans = limitedBy.filter(({ cause }) => cause !== 'demand');
    const shown = spans
      .slice(0, MOST_SPANS)
      .map(({ from, to, cause }) => [id, formatMoment(from), formatMoment(to), cause]);
    return spans.length > MOST_SPANS
      ? [...shown, [id, '', '', `and ${formatNumber(spans.length - MOST_SPANS)} more spans`]]
      : shown;
  });
  return rows.length ? table(['Queue', '>From', '>To', 'Limited by'], rows) : 'No queue falls behind.';
}

function profileTable(profiles: ProfileResult[]): string {
  const moment = (at: number | null): string => (at === null ? 'not in the run' : formatMoment(at));
  return table(
    ['Profile', 'Verdict', '>Caught up', '>Finished', '>Dropped'],
    profiles.map(({ profile, verdict, drainedAt, finishedAt, totals }) => [
      profile,
      verdictText(verdict),
      moment(drainedAt),
      moment(finishedAt),
      formatNumber(totals.dropped),
    ]),
  );
}

/** A result for people: the verdict, the figures, the findings, and what was assumed. */
export function resultText(result: Result): string {
  const { verdict, summary, queues, targets, findings, profiles, cost, assumptions } = result;
  return [
    wrap(summary, `${verdictText(verdict)}  `),
    profiles && profileTable(Object.values(profiles)),
    queueTable(queues),
    table(
      ['Target', '>Requests', '>Refused', '>Duplicate runs'],
      targets.map(({ id, requests, rejected, duplicates }) => [
        id,
        ...[requests, rejected, duplicates].map(formatNumber),
      ]),
    ),
    limitTable(queues),
    ...findings.map(findingText),
    `Cost: ${formatMoney(cost.totalUsd)}, with ${formatNumber(cost.operations)} Cloud Tasks operations.`,
    assumptions.length > 0 &&
      table(
        ['Assumed', 'Value', 'Change it with'],
        assumptions.map(({ label, value, path }) => [label, value, path]),
      ),
    `Driver: ${result.method}. Profile: ${result.profile}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
