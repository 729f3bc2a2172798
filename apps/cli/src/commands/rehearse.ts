import type { RehearsalState } from '@rampwise/api';
import {
  formatDuration,
  formatMoment,
  formatNumber,
  formatShare,
  InputError,
  type Profile,
  type Result,
} from '@rampwise/engine';
import type { Command } from 'commander';
import { collect, durationArgument, examples, numberArgument, PLAN_HELP, profileOption } from '../arguments.ts';
import { Exit, onInterrupt } from '../exit.ts';
import { loadPlan } from '../input.ts';
import { note, noteProblems, print, printJson, wrap } from '../print/output.ts';
import { resultText } from '../print/result.ts';
import { table } from '../print/table.ts';

interface RehearseFlags {
  target?: string[];
  scale?: number;
  duration?: number;
  profile?: Profile;
  header?: string[];
  body?: string;
  allowTarget?: string[];
  json?: boolean;
}

const PROGRESS_MS = 10_000;

function handlerOf(text: string): [string, string] {
  const [, id = '*', url = ''] = /^(?:([\w-]+)=)?(.*)$/s.exec(text) ?? [];
  return [id, url];
}

function headerOf(text: string): [string, string] {
  const [, name, value = ''] = /^([^:]+):(.*)$/s.exec(text) ?? [];
  if (!name) throw new InputError(`--header takes "Name: value", and "${text}" has no colon.`);
  return [name.trim(), value.trim()];
}

function progressText({ elapsed, result, strain, attempts: [latest] }: RehearsalState): string {
  const { attempts = 0, succeeded = 0, remaining = 0 } = result?.totals ?? {};
  const counts = `${formatNumber(attempts)} attempts, ${formatNumber(succeeded)} succeeded, ${formatNumber(remaining)} held`;
  const troubles = [strain && 'the dispatcher itself is behind', latest?.problem && `latest: ${latest.problem}`];
  return `${formatMoment(elapsed)}  ${[counts, ...troubles].filter(Boolean).join('; ')}`;
}

function comparisonText({ comparison, measuredTargets = [], attempts }: RehearsalState): string {
  const shown = (value: number | null, unit: string): string =>
    value === null ? '-' : unit === 'seconds' ? formatDuration(value) : formatNumber(value);
  const problem = attempts.find((attempt) => attempt.problem)?.problem;
  return [
    comparison && wrap(comparison.summary),
    comparison &&
      table(
        ['', '>Predicted', '>Measured'],
        comparison.figures.map(({ label, unit, predicted, measured }) => [
          label,
          shown(predicted, unit),
          shown(measured, unit),
        ]),
      ),
    problem && wrap(`The latest attempt without an answer: ${problem}`),
    ...measuredTargets.map(({ id, answers, errorRate, edits }) =>
      [
        wrap(
          `${id} gave ${formatNumber(answers)} answers, ${formatShare(errorRate)} of them errors. To plan with what was measured, give it:`,
        ),
        ...edits.map(({ path, value }) => `  ${path.split('.').at(-1)}: ${JSON.stringify(value)}`),
      ].join('\n'),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function report(state: RehearsalState, result: Result, json: boolean | undefined): void {
  if (result.verdict === 'fail') process.exitCode = Exit.planFails;
  noteProblems(result.notes);
  if (json) {
    note(comparisonText(state));
    printJson(result);
  } else {
    print(`${resultText(result)}\n\n${comparisonText(state)}`);
  }
}

async function rehearse(source: string, flags: RehearseFlags): Promise<void> {
  const { target = [], header = [], allowTarget = [], json, ...options } = flags;
  if (options.duration !== undefined && options.duration < 1) throw new InputError('--duration must be 1s or more.');
  const [plan, { startRehearsal }, { simulate }] = await Promise.all([
    loadPlan(source),
    import('@rampwise/api'),
    import('@rampwise/engine/simulate'),
  ]);
  const rehearsal = await startRehearsal(
    {
      ...options,
      plan,
      handlers: Object.fromEntries(target.map(handlerOf)),
      headers: Object.fromEntries(header.map(headerOf)),
    },
    { allowTargets: allowTarget, simulate: async (asked, how) => simulate(asked, how) },
  );
  const { duration, handlers, notes } = rehearsal.read();
  const said = new Set(notes);
  const where = [...new Set(Object.values(handlers))].map((url) => url ?? 'the demo target').join(' and ');
  note(`Rehearsing for up to ${formatDuration(duration)} against ${where}. Ctrl-C stops it and reports.`);
  for (const text of said) note(`note: ${text}`);
  const progress = setInterval(() => note(progressText(rehearsal.read())), PROGRESS_MS);
  onInterrupt(() => void rehearsal.stop());
  await rehearsal.finished.finally(() => clearInterval(progress));
  const state = rehearsal.read();
  for (const text of state.notes) if (!said.has(text)) note(`note: ${text}`);
  if (state.result) report(state, state.result, json);
}

export function addRehearse(program: Command): void {
  program
    .command('rehearse')
    .description('play a plan in real time with real requests, and compare it with the prediction')
    .argument('<plan>', PLAN_HELP)
    .option(
      '--target <[id=]url>',
      'your handler, for every target or for one; repeatable (default: a demo target)',
      collect,
    )
    .option('--scale <factor>', 'divide traffic, limits and capacities by this (default: 1)', numberArgument(1, 1e6))
    .option('--duration <duration>', 'play only this much of the plan', durationArgument)
    .addOption(profileOption("how the dispatcher throttles (default: the plan's)"))
    .option('--header <name: value>', 'sent to your handler with every task; repeatable', collect)
    .option('--body <text>', 'sent to your handler with every task (default: {})')
    .option('--allow-target <host>', 'a host besides loopback that tasks may be sent to; repeatable', collect)
    .option('--json', 'print the whole result as JSON')
    .addHelpText(
      'after',
      examples(
        'rampwise rehearse plan.yaml --scale 10 --duration 2m',
        `rampwise rehearse plan.yaml --target http://localhost:3000/tasks --body '{"user":1}'`,
      ),
    )
    .action(rehearse);
}
