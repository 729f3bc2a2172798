import { formatCount, formatDuration, formatNumber, type RetryConfig } from '@rampwise/engine';
import { type RetryOutcome, retryOutcome } from '@rampwise/engine/formulas';

export interface StopReason {
  headline: string;
  detail: string;
  /** A limit was passed without ending the task, which is seldom what its author meant. */
  surprising: boolean;
}

/** When a task that always fails is given up, and which rule does it. */
export function stopReason(config: RetryConfig, outcome: RetryOutcome, latency: number): StopReason {
  const { maxAttempts, maxRetryDuration } = config;
  const { totalAttempts, endsAt, stoppedBy } = outcome;
  const attempts = formatCount(totalAttempts, 'attempt');
  const [count, age] = [
    `maxAttempts (${formatNumber(maxAttempts)})`,
    `maxRetryDuration (${formatDuration(maxRetryDuration)})`,
  ];
  if (stoppedBy === 'retention') {
    const why = maxAttempts < 0 && !maxRetryDuration ? 'Neither limit is set' : 'Its limits are not met by then';
    const detail = `${why}, so only retention ends it.`;
    return { headline: `Deleted after ${formatDuration(endsAt)} and ${attempts}.`, detail, surprising: true };
  }
  const headline =
    totalAttempts === 1
      ? 'Gives up after the first attempt.'
      : `Gives up after ${attempts}, ${formatDuration(endsAt)} from the first.`;
  const both = 'but a task is retried until both limits are met';
  if (stoppedBy === 'maxRetryDuration') {
    if (maxAttempts < 0) return { headline, detail: `${age} stops it.`, surprising: false };
    const { endsAt: counted } = retryOutcome({ ...config, maxRetryDuration: 0 }, latency);
    return {
      headline,
      detail: `${count} is met after ${formatDuration(counted)}, ${both}: ${age} stops it.`,
      surprising: true,
    };
  }
  const aged = maxRetryDuration ? retryOutcome({ ...config, maxAttempts: -1 }, latency).totalAttempts : totalAttempts;
  if (aged >= totalAttempts) return { headline, detail: `${count} stops it.`, surprising: false };
  return {
    headline,
    detail: `${age} is met at attempt ${formatNumber(aged)}, ${both}: ${count} stops it.`,
    surprising: true,
  };
}
