import { formatCount, formatRate, formatShare, RAMP_RULE, SPLIT_PLATFORMS } from '@rampwise/engine';
import {
  type JudgedSplitStep,
  judgeSplit,
  SPLIT_PRECISION,
  type SplitOptions,
  type SplitPlatform,
  type SplitStep,
  splitTable,
} from '@rampwise/engine/formulas';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples, namingFlags } from '../arguments.ts';
import { print, printJson, wrap } from '../print/output.ts';
import { table } from '../print/table.ts';

type Options = SplitOptions & { platform?: SplitPlatform; json?: boolean };

/** The engine checks each range. */
function plainNumber(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text)))
    throw new InvalidArgumentError('Expected a plain number such as 100000 or 0.5, with no unit or separator.');
  return Number(text);
}

function stepsOf(options: Options): SplitStep[] {
  const { rate, share, platform } = options;
  const precision = platform ? SPLIT_PRECISION[platform] : options.precision;
  return namingFlags(options, () => splitTable({ rate, share, precision }).steps);
}

const percent = (value: number): string =>
  `${value.toLocaleString('en-US', value < 0.1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 3 })}%`;

function tableText(steps: JudgedSplitStep[], exact: boolean): string {
  const rows = steps.map((step) => [
    String(step.minute),
    percent(step.versionPercent),
    percent(step.newQueuesPercent),
    percent(step.oldQueuesPercent),
    formatRate(step.newQueuesRate),
    step.growth === null ? '' : `+${formatShare(step.growth)}`,
    step.withinRule ? '' : `over the rule, which allows ${percent(step.allowedPercent)}`,
  ]);
  const breaches = steps.filter(({ withinRule }) => !withinRule).length;
  const minutes = steps.at(-1)?.minute ?? 0;
  const headline = minutes
    ? `All traffic is on the new version after ${minutes} min, in ${formatCount(steps.length, 'step')}.`
    : `All traffic can move at once.`;
  const remark = breaches
    ? `${formatCount(breaches, 'step')} cannot keep to 500/50/5 at this precision: split more finely, or pace the producer until the new queues are past ${breaches === 1 ? 'it' : 'them'}.`
    : exact && minutes
      ? 'These steps are exact. Add --platform for percentages that a platform accepts.'
      : `The new queues start at no more than ${formatRate(RAMP_RULE.startRate)}${minutes ? ', and no step adds over 50%' : ''}.`;
  const headings = ['>Minute', '>New version', '>New queues', '>Old queues', '>Into new queues', '>Growth', ''];
  return [headline, wrap(remark), '', table(headings, rows)].join('\n');
}

export function addSplit(program: Command): void {
  program
    .command('split')
    .description('list the traffic-split steps that bring new queues into use under 500/50/5')
    .requiredOption('--rate <tasks>', 'tasks created per second, by both versions together', plainNumber)
    .requiredOption(
      '--share <share>',
      "how much of the new version's traffic the new queues get, such as 0.5",
      plainNumber,
    )
    .option('--precision <percent>', 'round each step down to a multiple of this (default: exact)', plainNumber)
    .addOption(
      new Option('--platform <name>', 'use its precision: 0.1% for App Engine at random or by cookie, else 1%')
        .choices(SPLIT_PLATFORMS)
        .conflicts('precision'),
    )
    .option('--json', 'print the steps as JSON')
    .addHelpText(
      'after',
      examples(
        'rampwise split --rate 100000 --share 0.5',
        'rampwise split --rate 6000 --share 1 --platform cloudRun --json',
      ),
    )
    .action((options: Options) => {
      const steps = stepsOf(options);
      if (options.json) printJson({ steps });
      else print(tableText(judgeSplit(options, steps), options.precision === undefined && !options.platform));
    });
}
