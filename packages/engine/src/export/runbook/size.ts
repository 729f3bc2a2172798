import { formatNumber } from '../../base/format.ts';
import { InputError } from '../../base/problem.ts';
import { EXPORT_LIMITS } from '../limits.ts';

export function checkSize(steps: number, queuesNamed = 0): void {
  const refuse = (what: string, count: number, limit: number): void => {
    if (count <= limit) return;
    throw new InputError(
      `The runbook would have ${formatNumber(count)} ${what}, and the limit is ${formatNumber(limit)}. Use fewer, larger steps, or split the plan.`,
    );
  };
  refuse('steps', steps, EXPORT_LIMITS.runbookSteps);
  refuse('calls of gcloud', queuesNamed, EXPORT_LIMITS.queuesNamed);
}
