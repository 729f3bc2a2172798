import { formatDuration } from '../../base/format.ts';
import { VERDICT_WORDS } from '../../result/verdict.ts';
import { oneLine } from '../plain-text.ts';
import type { Action, Runbook, RunbookStep } from '../runbook/schema.ts';
import {
  clockText,
  costText,
  findingText,
  momentTexts,
  profilesText,
  readingCells,
  stopText,
} from '../runbook/wording.ts';

/** Text that opens no markup, link, mention or block, under CommonMark or GitHub's extensions. */
const text = (value: string): string =>
  oneLine(value)
    .replace(/[\\`*[\]<>&|~#$@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, '\\$&');

/** The fence is longer than any run of backticks inside it. */
function code(command: string | undefined): string[] {
  if (!command) return [];
  const longest = (command.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [`${fence}sh\n${command}\n${fence}`];
}

const bullets = (items: string[]): string[] =>
  items.length ? [items.map((item) => `- ${text(item)}`).join('\n')] : [];
const section = (title: string, blocks: string[]): string[] => (blocks.length ? [`## ${title}`, ...blocks] : []);
const action = ({ text: what, command }: Action, label = ''): string[] => [label + text(what), ...code(command)];

function table(headers: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const lines = [line(headers.map(text)), line(headers.map(() => '---')), ...rows.map((row) => line(row.map(text)))];
  return rows.length ? [lines.join('\n')] : [];
}

function stepBlocks(runbook: Runbook, step: RunbookStep): string[] {
  const { expect, stopIf, undo } = step;
  const when = step.kind === 'prepare' ? 'Before the start' : momentTexts(runbook, step).join(', ');
  const headers = [
    'Queue',
    'Metric',
    'Just before',
    `By ${expect ? momentTexts(runbook, expect).join(', ') : ''}`,
    'Stop above',
  ];
  return [
    `### ${step.number}. ${when}: ${text(step.title)}`,
    ...(step.kind === 'producer' && undo ? ['Do this in the producer.'] : []),
    ...code(step.command),
    ...bullets(step.notes),
    ...table(headers, expect?.readings.map((reading) => [reading.queue, ...readingCells(reading)]) ?? []),
    ...(stopIf.length ? [`**Stop if:** ${text(stopText(step))}`] : []),
    ...(undo ? action(undo, '**Undo:** ') : []),
  ];
}

export function runbookMarkdown(runbook: Runbook): string {
  const { start, findings, assumptions, cost } = runbook;
  const blocks = [
    `# Runbook: ${text(runbook.title)}`,
    `**${VERDICT_WORDS[runbook.verdict]}.** ${text(runbook.summary)}`,
    ...(runbook.description ? [text(runbook.description)] : []),
    ...bullets([
      `Start: ${start ? clockText(start) : 'T+0'}, for ${formatDuration(runbook.duration)}.`,
      `Simulated by the ${runbook.method} method. By profile, ${profilesText(runbook)}.`,
    ]),
    ...section('Findings', bullets(findings.map(findingText))),
    ...section('Before you start', bullets(runbook.warnings)),
    ...section(
      'Stop everything',
      runbook.stop.flatMap((each) => action(each)),
    ),
    ...section('Cost', [text(costText(cost)), ...bullets(cost.notes)]),
    ...section('How to read the steps', bullets(runbook.guide)),
    ...section(
      'Steps',
      runbook.steps.flatMap((step) => stepBlocks(runbook, step)),
    ),
    ...section(
      'Assumptions',
      table(
        ['Assumption', 'Value', 'Basis'],
        assumptions.map(({ label, value, basis }) => [label, value, basis]),
      ),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}
