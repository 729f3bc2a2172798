import type { SimulateOptions } from '@rampwise/engine/simulate';
import type { Command } from 'commander';
import { durationArgument, examples, methodOption, PLAN_HELP, profileOption } from '../arguments.ts';
import { Exit } from '../exit.ts';
import { loadPlan } from '../input.ts';
import { noteProblems, print, printJson } from '../print/output.ts';
import { withProgress } from '../print/progress.ts';
import { resultText } from '../print/result.ts';

export function addSimulate(program: Command): void {
  program
    .command('simulate')
    .description('say whether a plan holds, what limits it and why')
    .argument('<plan>', PLAN_HELP)
    .addOption(methodOption())
    .addOption(profileOption("how Cloud Tasks throttles; all fails if any profile does (default: the plan's)", 'all'))
    .option('--step <duration>', 'time per series point (default: about 600 points)', durationArgument)
    .option('--json', 'print the whole result as JSON')
    .addHelpText('after', examples('rampwise simulate plan.yaml', 'rampwise simulate plan.yaml --profile all --json'))
    .action(async (source: string, { json, ...options }: SimulateOptions & { json?: boolean }) => {
      const [plan, { simulate }] = await Promise.all([loadPlan(source), import('@rampwise/engine/simulate')]);
      const result = await withProgress('Simulating', (onProgress) => simulate(plan, { ...options, onProgress }));
      if (result.verdict === 'fail') process.exitCode = Exit.planFails;
      noteProblems(result.notes);
      if (json) printJson(result);
      else print(resultText(result));
    });
}
