import { formatDuration, formatNumber, formatShare } from '../base/format.ts';
import type { Margin } from './margins.ts';

/** An amount of a margin's kind in words, as in "30% more traffic". */
export function describeStress(kind: Margin['kind'], amount: number): string {
  if (kind === 'outage') return amount ? `an outage of ${formatDuration(amount)}` : 'no outage';
  if (kind === 'errors') return amount ? `${formatShare(amount)} more attempts failing` : 'no more errors';
  if (!amount) return `no more ${kind}`;
  return amount >= 1 ? `${formatNumber(1 + amount)} times the ${kind}` : `${formatShare(amount)} more ${kind}`;
}

export function describeMargin({ kind, holdsUpTo, failsAt, leavesBacklog }: Margin): string {
  const remarks = [
    ...(failsAt === null && holdsUpTo ? ['the most tried'] : []),
    ...(leavesBacklog ? ['with a backlog left'] : []),
  ];
  return `${describeStress(kind, holdsUpTo)}${remarks.length ? ` (${remarks.join(', ')})` : ''}`;
}
