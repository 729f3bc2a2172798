import { backtestQuote, clockOf, type Plan } from '@rampwise/engine';
import { type JudgingOptions, judging, METHODS } from '@rampwise/engine/simulate';
import type { Guess } from '@rampwise/engine/what-if';
import { type Command, Option } from 'commander';
import { durationArgument, examples, PLAN_HELP, profileOption } from '../arguments.ts';
import { suitCompiler } from '../compiler.ts';
import { Exit } from '../exit.ts';
import { loadPlan } from '../input.ts';
import { noteProblems, print, printJson, wrap } from '../print/output.ts';
import { performWithProgress } from '../print/progress.ts';
import { resultText } from '../print/result.ts';

export const methodOption = (): Option =>
  new Option('--method <driver>', 'exact follows each task; flow moves counts').choices(METHODS).default('auto');

type Flags = JudgingOptions & { json?: boolean; fixes: boolean; guesses?: boolean };

const GUESSES_SHOWN = 5;

async function guessesOf(plan: Plan): Promise<Guess[]> {
  const { rankingGuesses } = await import('@rampwise/engine/what-if');
  return (await performWithProgress('Trying the guesses', (onProgress) => rankingGuesses(plan, { onProgress })))
    .guesses;
}

function guessesText(guesses: Guess[]): string {
  const lines = guesses.slice(0, GUESSES_SHOWN).map(({ sentence }) => wrap(sentence, '- '));
  const more = guesses.length - lines.length;
  return [
    '',
    'It rests on these guesses, the weakest first:',
    ...lines,
    ...(more ? [`And ${more} more, which --json --guesses lists.`] : []),
  ].join('\n');
}

async function simulate(source: string, { json, fixes, guesses = !json, ...options }: Flags): Promise<void> {
  const plan = await loadPlan(source);
  suitCompiler(plan, options.method);
  const judged = await performWithProgress('Simulating', judging(plan, options));
  const solver = fixes && judged.verdict !== 'pass' && (await import('@rampwise/engine/solve'));
  const result = solver ? await performWithProgress('Finding fixes', solver.withFixes(plan, judged)) : judged;
  if (result.verdict === 'fail') process.exitCode = Exit.planFails;
  noteProblems(result.notes);
  if (!json) print(resultText(result, clockOf(plan), backtestQuote(plan)));
  const ranked = guesses && result.verdict !== 'fail' ? await guessesOf(plan) : [];
  if (json) printJson(guesses ? { ...result, guesses: ranked } : result);
  else if (ranked.length) print(guessesText(ranked));
}

export function addSimulate(program: Command): void {
  program
    .command('simulate')
    .description('say whether a plan holds, what limits it and why')
    .argument('<plan>', PLAN_HELP)
    .addOption(methodOption())
    .addOption(profileOption("how Cloud Tasks throttles; all fails if any profile does (default: the plan's)", 'all'))
    .option('--step <duration>', 'time per series point (default: about 600 points)', durationArgument)
    .option('--no-fixes', 'leave out the fixes, each of which takes further simulations')
    .option('--guesses', 'rank the guesses behind a pass (default: only without --json)')
    .option('--no-guesses', 'leave that out, since it takes further simulations')
    .option('--json', 'print the whole result as JSON')
    .addHelpText('after', examples('rampwise simulate plan.yaml', 'rampwise simulate plan.yaml --profile all --json'))
    .action(simulate);
}
