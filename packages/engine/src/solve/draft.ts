import { applyEdits, type PlanEdit } from '../plan/edit.ts';
import type { Plan } from '../plan/schema.ts';
import type { PlanChange } from './solution.ts';

/** A candidate plan under construction, with the reason for each change. */
export class Draft {
  readonly changes: PlanChange[] = [];

  constructor(public plan: Plan) {}

  change(change: PlanChange, ...edits: PlanEdit[]): void {
    this.plan = applyEdits(this.plan, edits);
    this.changes.push(change);
  }
}
