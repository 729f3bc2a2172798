import { formatNumber, InputError, LIMITS, type Plan } from '@rampwise/engine';
import { readPlan, writePlan } from '@rampwise/engine/plan-text';
import { download } from '../../ui/download.ts';

export function downloadPlan(plan: Plan): void {
  const words = plan.name?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['plan'];
  download(`${words.join('-').slice(0, 60)}.yaml`, writePlan(plan), 'application/yaml');
}

/** Throws an InputError whose problems name the file. */
export async function readPlanFile(file: File): Promise<Plan> {
  if (file.size > LIMITS.planBytes) {
    throw new InputError({
      file: file.name,
      message: `A plan is at most ${formatNumber(LIMITS.planBytes)} bytes, and this file is larger.`,
    });
  }
  try {
    return readPlan(await file.text());
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(error.problems.map((problem) => ({ ...problem, file: file.name })))
      : error;
  }
}
