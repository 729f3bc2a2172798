import { applyScenario, checkPlan, type Plan } from '@rampwise/engine';
import { terraformDiff } from '@rampwise/engine/export';
import { type ReactNode, useMemo, useState } from 'react';
import { planAsOpened, usePlan } from '../../state/plan-store.ts';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';

/** The other versions of a plan whose Terraform is not the plan's own, each with the difference. */
function diffsOf(plan: Plan, opened: Plan | undefined): Map<string, string> {
  const others: [string, Plan | undefined][] = [
    ['The plan before your edits', opened],
    ...(plan.scenarios ?? []).map((scenario): [string, Plan | undefined] => [
      scenario.name,
      checkPlan(applyScenario(plan, scenario)).plan,
    ]),
  ];
  return new Map(
    others.flatMap(([name, other]) => {
      const diff = other && terraformDiff(other, plan);
      return diff ? [[name, diff] as const] : [];
    }),
  );
}

/** What a pull request would change. Absent while there is nothing to compare with. */
export function TerraformChanges(): ReactNode {
  const plan = usePlan((state) => state.plan);
  const opened = usePlan(planAsOpened);
  const diffs = useMemo(() => diffsOf(plan, opened), [plan, opened]);
  const [chosen = '', setChosen] = useState<string>();
  const [name, diff] = [...diffs].find(([other]) => other === chosen) ?? [...diffs][0] ?? [];
  if (!name || !diff) return null;
  return (
    <section className="stack tight" aria-label="Terraform changes">
      <div className="runbook-toolbar row">
        <ChoiceField
          label="Changes from"
          value={name}
          options={[...diffs.keys()].map((value) => ({ value, label: value }))}
          onChange={setChosen}
        />
      </div>
      <CodeBlock label="Before and after" filename="queues.diff" code={diff} />
    </section>
  );
}
