import type { Finding, ProfileResult, QueueResult, Verdict } from './schema.ts';

type Graded = Pick<Finding, 'severity' | 'accepted'>;

/** False for a remark, and for a finding that the plan accepts. */
export const counts = ({ severity, accepted }: Graded): boolean => severity !== 'info' && !accepted;

export const isError = ({ severity, accepted }: Graded): boolean => severity === 'error' && !accepted;

export function verdictOf(findings: readonly Graded[]): Verdict {
  if (findings.some(isError)) return 'fail';
  return findings.some(counts) ? 'warn' : 'pass';
}

/** The queues in the one order that the headline, tables and charts follow. */
export function worstFirst({ queues, queueOrder }: Pick<ProfileResult, 'queues' | 'queueOrder'>): QueueResult[] {
  const byId = new Map(queues.map((queue) => [queue.id, queue]));
  return queueOrder.flatMap((id) => byId.get(id) ?? []);
}
