import { InputError, type Plan } from '@rampwise/engine';
import type { GivenAnswers, Playbook, Question, Worked, WorkedAnswers } from '@rampwise/engine/playbooks';
import type { Command } from 'commander';
import { collect, examples } from '../arguments.ts';
import { Exit } from '../exit.ts';
import { readText } from '../input.ts';
import { note, print, printJson } from '../print/output.ts';
import { withProgress } from '../print/progress.ts';
import { table } from '../print/table.ts';

interface Options {
  set?: string[];
  questions?: boolean;
  firstAttempt?: boolean;
  json?: boolean;
}

function listPlaybooks(playbooks: readonly Playbook[], json?: boolean): void {
  if (json) printJson(playbooks.map(({ name, group, title, summary }) => ({ name, group, title, summary })));
  else {
    const rows = playbooks.map(({ name, title }) => [name, title]);
    print(table(['Name', 'What you are about to do'], rows));
    note('\nrampwise playbook NAME --questions shows what one asks.');
  }
}

function describeQuestion(key: string, question: Question): string {
  const { kind, label, hint, askedIf } = question;
  const usual = kind === 'lines' ? '@FILE' : question.default;
  const unit = kind === 'number' ? ` (${question.unit})` : '';
  const options = kind === 'choice' ? ` One of ${Object.keys(question.options).join(', ')}.` : '';
  const condition = askedIf ? ` Only with ${askedIf.key}=${askedIf.among.join(' or ')}.` : '';
  return `--set ${key}=${usual}\n    ${label}${unit}. ${hint}${options}${condition}`;
}

function listQuestions({ summary, questions }: Playbook, json?: boolean): void {
  const entries = Object.entries(questions);
  if (json) printJson(entries.map(([key, question]) => ({ key, ...question, pattern: undefined })));
  else print([summary, '', ...entries.map(([key, question]) => describeQuestion(key, question))].join('\n'));
}

async function answersFrom(playbook: Playbook, settings: string[]): Promise<GivenAnswers> {
  const { askedQuestions, PLAYBOOK_LIMITS } = await import('@rampwise/engine/playbooks');
  const answers = new Map<string, string>();
  for (const setting of settings) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
    if (!key) throw new InputError(`Write --set KEY=VALUE, got ${JSON.stringify(setting.slice(0, 60))}.`);
    if (answers.has(key)) throw new InputError({ path: key, message: 'This is set twice. Remove one.' });
    const fromFile = playbook.questions[key]?.kind === 'lines' && value.startsWith('@');
    answers.set(key, fromFile ? await readText(value.slice(1), PLAYBOOK_LIMITS.pastedCharacters) : value);
  }
  const given = Object.fromEntries(answers);
  const asked = askedQuestions(playbook.questions, given).map(([key]) => key);
  for (const key of answers.keys()) {
    const condition = playbook.questions[key]?.askedIf;
    if (condition && !asked.includes(key))
      throw new InputError({
        path: key,
        message: `This applies only with ${condition.key}=${condition.among.join(' or ')}.`,
      });
  }
  return given;
}

function describeAnswers({ figures, table: steps, notes, listing }: WorkedAnswers): string {
  return [
    figures.map((figure) => `${figure.label}: ${figure.value} (${figure.note})`).join('\n'),
    steps && `${steps.caption}\n${table(steps.headers, steps.rows)}`,
    listing && `${listing.label}\n${listing.text}`,
    ...notes.map(({ text }) => text),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function checkedPlan({ draft, safePlan }: Worked): Promise<Plan | undefined> {
  const { describeTiming, solve } = await import('@rampwise/engine/solve');
  const solution = await withProgress('Checking', (onProgress) => solve(draft, { onProgress }));
  if (solution.plan) {
    for (const { summary } of solution.changes) note(`\nAfter simulating: ${summary}`);
    if (solution.timing) note(describeTiming(solution.timing));
    return safePlan(solution.plan);
  }
  note(`\nNo safe plan was found. ${solution.reason}`);
  for (const { summary } of solution.remedies) note(`This would do: ${summary}`);
  process.exitCode = Exit.planFails;
  return undefined;
}

async function runPlaybook(name: string | undefined, options: Options): Promise<void> {
  const { set = [], questions, firstAttempt, json } = options;
  const { PLAYBOOKS, playbookNamed } = await import('@rampwise/engine/playbooks');
  if (name === undefined) {
    if (set.length || questions || firstAttempt)
      throw new InputError('Name a playbook. "rampwise playbook" lists them.');
    return listPlaybooks(PLAYBOOKS, json);
  }
  const playbook = playbookNamed(name);
  if (questions) return listQuestions(playbook, json);
  const worked = playbook.work(await answersFrom(playbook, set));
  note(describeAnswers(worked));
  if (firstAttempt && !worked.firstAttempt)
    note('\nThese answers leave no risky first attempt, so this is the safe plan.');
  const plan = (firstAttempt && worked.firstAttempt) || (await checkedPlan(worked));
  if (!plan) return;
  if (json) return printJson(plan);
  const { writePlan } = await import('@rampwise/engine/plan-text');
  print(writePlan(plan).trimEnd());
}

export function addPlaybook(program: Command): void {
  program
    .command('playbook')
    .description('turn a few answers about a job into a safe plan; the worked answers go to standard error')
    .argument('[name]', 'without it, the playbooks are listed')
    .option('--set <key=value>', 'an answer; repeat for each, and the rest take their defaults', collect)
    .option('--questions', 'show its questions, their defaults and where to read each answer')
    .option('--first-attempt', 'print the risky first attempt in place of the safe plan')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'rampwise playbook launch --questions',
        'rampwise playbook launch --set peak=9000 > plan.yaml',
        'rampwise playbook task-names --set names=@names.txt',
      ),
    )
    .action(runPlaybook);
}
