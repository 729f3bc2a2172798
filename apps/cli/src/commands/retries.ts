import {
  DEFAULT_RETRY_CONFIG as DEFAULTS,
  formatCount,
  formatDuration,
  formatNumber,
  InputError,
  planDuration,
  type RetryConfig,
  retryConfigOf,
} from '@rampwise/engine';
import { type RetryAttempt, type RetryTimeline, retryTimeline } from '@rampwise/engine/formulas';
import type { Command } from 'commander';
import { durationArgument, examples, numberArgument } from '../arguments.ts';
import { note, print, printJson, wrap } from '../print/output.ts';
import { table } from '../print/table.ts';

type Options = Partial<RetryConfig> & { latency?: number; json?: boolean };

const INT32_MAX = 2 ** 31 - 1;
/** A longer timeline shows its first rows and its last. */
const MOST_ROWS = 30;
const ZERO_IS_UNSET = {
  maxAttempts: '--max-attempts',
  minBackoff: '--min-backoff',
  maxBackoff: '--max-backoff',
  maxDoublings: '--max-doublings',
} as const;

/** Reads the flags as the API would, and says where that differs from how they are written. */
function configOf(options: Options): RetryConfig {
  const config = retryConfigOf({ retryConfig: options });
  if (config.minBackoff > config.maxBackoff) {
    throw new InputError(
      `--min-backoff (${planDuration(config.minBackoff)}) is longer than --max-backoff (${planDuration(config.maxBackoff)}). Lower one or raise the other.`,
    );
  }
  for (const [field, flag] of Object.entries(ZERO_IS_UNSET) as [keyof typeof ZERO_IS_UNSET, string][]) {
    if (options[field] === 0) note(`note: The API reads 0 as unset, so ${flag} is its default, ${config[field]}.`);
  }
  if ((options.maxRetryDuration ?? 0) !== config.maxRetryDuration)
    note(`note: The API cuts --max-retry-duration to whole seconds: ${config.maxRetryDuration}s.`);
  return config;
}

function whyItStops(config: RetryConfig, { stoppedBy, totalAttempts, endsAt }: RetryTimeline): string {
  const { maxAttempts, maxRetryDuration } = config;
  const age = formatDuration(maxRetryDuration);
  const both = 'Cloud Tasks gives up only once both limits are met.';
  if (stoppedBy === 'retention') return 'No limit is met before Cloud Tasks deletes it for its age.';
  if (stoppedBy === 'maxRetryDuration') {
    const passed = `The ${formatCount(maxAttempts, 'attempt')} of --max-attempts ${maxAttempts === 1 ? 'is' : 'are'} really ${formatNumber(totalAttempts)}: ${both}`;
    return `It stops once it is ${age} old.${maxAttempts > 0 ? ` ${passed}` : ''}`;
  }
  const passed = ` The ${age} of --max-retry-duration is really ${formatDuration(endsAt)}: ${both}`;
  return `It stops at --max-attempts.${maxRetryDuration > 0 && endsAt > maxRetryDuration * 1.1 ? passed : ''}`;
}

function timelineText(config: RetryConfig, timeline: RetryTimeline): string {
  const { attempts, totalAttempts, lastAttemptAt, endsAt } = timeline;
  const row = ({ number, at, wait, phase }: RetryAttempt): string[] =>
    phase === 'first' ? ['1', '', '0 s', ''] : [formatNumber(number), formatDuration(wait), formatDuration(at), phase];
  const rows =
    totalAttempts <= MOST_ROWS
      ? attempts.map(row)
      : [
          ...attempts.slice(0, MOST_ROWS - 2).map(row),
          ['…', '', '', ''],
          [formatNumber(totalAttempts), '', formatDuration(lastAttemptAt), 'last'],
        ];
  return [
    wrap(
      `A task that always fails gets ${formatCount(totalAttempts, 'attempt')} and is dropped after ${formatDuration(endsAt)}.`,
    ),
    wrap(whyItStops(config, timeline)),
    '',
    table(['>Attempt', '>Wait before', '>Starts after', 'Backoff'], rows),
  ].join('\n');
}

export function addRetries(program: Command): void {
  program
    .command('retries')
    .description('show when a failing task is retried, and when Cloud Tasks gives up')
    .option(
      '--max-attempts <count>',
      `the first attempt included; -1 or unlimited for no limit (default: ${DEFAULTS.maxAttempts})`,
      (text) => (text === 'unlimited' ? -1 : numberArgument(-1, INT32_MAX, { whole: true })(text)),
    )
    .option(
      '--max-retry-duration <duration>',
      'from the first attempt; 0s is unlimited (default: 0s)',
      durationArgument,
    )
    .option('--min-backoff <duration>', `the first wait (default: ${DEFAULTS.minBackoff}s)`, durationArgument)
    .option('--max-backoff <duration>', `the longest wait (default: ${DEFAULTS.maxBackoff}s)`, durationArgument)
    .option(
      '--max-doublings <count>',
      `times the wait doubles before it grows linearly (default: ${DEFAULTS.maxDoublings})`,
      numberArgument(0, INT32_MAX, { whole: true }),
    )
    .option('--latency <duration>', 'how long each attempt takes to fail (default: 0s)', durationArgument)
    .option('--json', 'print the timeline as JSON, with times in seconds')
    .addHelpText(
      'after',
      examples(
        'rampwise retries --max-attempts 9 --min-backoff 10s --max-backoff 300s --max-doublings 3',
        'rampwise retries --max-attempts 3 --max-retry-duration 60s --min-backoff 5s --max-backoff 5s --json',
      ),
    )
    .action((options: Options) => {
      const config = configOf(options);
      const timeline = retryTimeline(config, options.latency);
      if (!options.json) return print(timelineText(config, timeline));
      const { attempts, totalAttempts } = timeline;
      if (attempts.length < totalAttempts)
        note(
          `note: Only the first ${formatNumber(attempts.length)} of ${formatNumber(totalAttempts)} attempts are listed.`,
        );
      printJson(timeline);
    });
}
