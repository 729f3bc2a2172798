import type { Command } from 'commander';
import { examples, PLAN_HELP } from '../arguments.ts';
import { Exit } from '../exit.ts';
import { loadPlan } from '../input.ts';
import { note, print, printJson } from '../print/output.ts';
import { withProgress } from '../print/progress.ts';

async function solvePlan(source: string, { json }: { json?: boolean }): Promise<void> {
  const [plan, { describeTiming, solve }, { writePlan }] = await Promise.all([
    loadPlan(source),
    import('@rampwise/engine/solve'),
    import('@rampwise/engine/plan-text'),
  ]);
  const solution = await withProgress('Solving', (onProgress) => solve(plan, { onProgress }));
  if (!solution.plan) {
    process.exitCode = Exit.planFails;
    const { reason, remedies } = solution;
    if (json) printJson({ plan: null, reason, remedies });
    note(`No safe plan was found. ${reason}`);
    if (remedies.length)
      note(
        [
          '',
          remedies.length > 1 ? 'Any one of these would do:' : 'This would do:',
          ...remedies.map(({ summary }) => `- ${summary}`),
        ].join('\n'),
      );
    return;
  }
  if (json) printJson(solution.plan);
  else print(writePlan(solution.plan).trimEnd());
  if (!solution.changes.length) note('The plan already holds, so nothing was changed.');
  for (const { summary, reason } of solution.changes) note(`- ${summary}\n  ${reason}`);
  if (solution.timing) note(describeTiming(solution.timing));
}

export function addSolve(program: Command): void {
  program
    .command('solve')
    .description('turn a failing plan into the fastest safe one; the reasons go to standard error')
    .argument('<plan>', PLAN_HELP)
    .option('--json', 'print the solved plan as JSON')
    .addHelpText(
      'after',
      examples('rampwise solve plan.yaml > safe.yaml', 'rampwise solve plan.yaml | rampwise export - --to runbook'),
    )
    .action(solvePlan);
}
