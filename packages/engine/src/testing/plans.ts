import { parsePlan } from '../plan/parse.ts';

export const constant = (value) => ({ kind: 'constant', value });
export const exponential = (mean) => ({ kind: 'exponential', mean });
export const steady = (rate, more = {}) => ({ kind: 'steady', queue: 'q', rate, ...more });

/** One warm queue `q` on one quick target `t`, with throttling off, unless the arguments say otherwise. */
export function onePlan({ queue = {}, target = {}, profile = 'off', ...rest }) {
  return parsePlan({
    version: 1,
    queues: [{ id: 'q', target: 't', start: 'warm', ...queue }],
    targets: [{ id: 't', latency: constant(0.05), ...target }],
    assumptions: { profile },
    ...rest,
  });
}

export const secondsUnder = (result, cause, queue = 0) =>
  result.queues[queue].limitedBy.reduce((sum, span) => sum + (span.cause === cause ? span.to - span.from : 0), 0);
