import { seconds } from '../base/duration.ts';
import { meanLatency } from '../policy/latency.ts';
import { usualAttempts } from '../policy/retry.ts';
import type { Model, Source } from './model.ts';

/** Enough rounds for load to travel down any real chain of handlers; a cycle stops at its queue's rate limit. */
const ROUNDS = 12;

/** The part of a source that was already flowing before the run. A ramp, a batch or a split's new side is new. */
function standingRate({ plan, queues }: Model, source: Source): number {
  const traffic = plan.traffic?.[source.traffic];
  if (traffic?.kind === 'split')
    return traffic.oldQueue === queues[source.queue]?.id && seconds(traffic.from ?? 0) === 0 ? traffic.rate : 0;
  const [first] = source.segments;
  return (traffic?.kind === 'steady' || traffic?.kind === 'trace') && first?.from === 0 ? first.rate : 0;
}

/** Fills in `before`: a warm queue's opening traffic, with its retries, is assumed to have been flowing already. */
export function inferHistory(model: Model): void {
  const standing = model.queues.map(() => 0);
  for (const source of model.sources)
    standing[source.queue] = (standing[source.queue] ?? 0) + standingRate(model, source);
  const chained = model.targets.some(({ settings }) => settings.calls.length || settings.enqueues.length);
  for (let round = 0; round < (chained ? ROUNDS : 1); round++) {
    const created = [...standing];
    const requests = model.targets.map(() => 0);
    const add = (rates: number[], index: number, rate: number): void => {
      rates[index] = (rates[index] ?? 0) + rate;
    };
    for (const { settings, before } of model.targets) {
      for (const call of settings.calls) add(requests, call.target, before.requests * call.perRequest);
      for (const { queue, perTask } of settings.enqueues)
        add(created, queue, before.requests * (1 - settings.errorRate) * perTask);
    }
    for (const [i, { start, count, settings, before }] of model.queues.entries()) {
      const target = model.targets[settings.target]?.settings;
      if (start !== 'warm' || !target) continue;
      const { maxDispatchesPerSecond, maxConcurrentDispatches } = settings.rateLimits;
      const most =
        count * Math.min(maxDispatchesPerSecond, maxConcurrentDispatches / meanLatency(target.latency, target.timeout));
      before.created = created[i] ?? 0;
      const { maxAttempts, maxRetryDuration } = settings.retryConfig;
      const attempts = usualAttempts(target.errorRate, maxAttempts > 0 && !maxRetryDuration ? maxAttempts : undefined);
      before.dispatched = Math.min(most, before.created * attempts);
      add(requests, settings.target, before.dispatched);
    }
    for (const [i, { settings, before }] of model.targets.entries()) {
      before.requests = requests[i] ?? 0;
      before.busy = before.requests * meanLatency(settings.latency, settings.timeout);
    }
  }
}
