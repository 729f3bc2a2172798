import { seconds } from '../../base/duration.ts';
import { formatCount, formatDuration, formatNumber } from '../../base/format.ts';
import { sumOf } from '../../base/lists.ts';
import { segmentTasks } from '../../model/sources.ts';
import { ASSUMED } from '../../plan/settings.ts';
import type { Finding } from '../../result/schema.ts';
import { createdIn } from '../arrivals.ts';
import type { QueueRun, Run } from '../run.ts';
import { confirmCreations, during, sentences, tasksThat, whole } from '../wording.ts';

/** Calls per task from which a producer's retries are a burden on a failing service. */
const STORM_FACTOR = 1.5;

/** What failing CreateTask calls cost: tasks that never exist, and retries that add to the trouble. */
export function producerTrouble(run: Run, queue: QueueRun): Finding[] {
  const { producer } = queue.model;
  if (!producer) return [];
  const failures = (run.plan.events ?? []).flatMap((event) =>
    event.kind === 'createErrors' && event.queue === queue.id && seconds(event.at) < run.duration ? [event] : [],
  );
  if (!failures.length) return [];
  const span = {
    from: Math.min(...failures.map(({ at }) => seconds(at))),
    to: Math.min(run.duration, Math.max(...failures.map(({ until }) => seconds(until)))),
  };
  const {
    retries = 'none',
    maxAttempts = ASSUMED.producer.maxAttempts,
    backoff = ASSUMED.producer.backoff,
  } = queue.written.producer ?? {};
  const accepted = sumOf(queue.sources, (source) => createdIn(source, span));
  const calls = accepted + sumOf(producer.extraCalls, segmentTasks);
  const factor = calls / Math.max(1, accepted + producer.lost);
  const common = { severity: 'warning', subject: queue.id, ...span, field: `${queue.path}.producer` } as const;
  const findings: Finding[] = [];
  if (producer.lost >= 0.5) {
    const policy =
      retries === 'none'
        ? 'does not retry'
        : `gives up after ${formatCount(maxAttempts, 'call')} in ${formatDuration((maxAttempts - 1) * seconds(backoff))}`;
    findings.push({
      rule: 'tasks-not-created',
      ...common,
      message: sentences(
        `${tasksThat(producer.lost, 'is', 'are')} never created in ${queue.name}, because CreateTask fails ${during(span)} and the producer ${policy}.`,
        'They are in none of the totals. Keep such work somewhere durable, and create it later.',
      ),
      arithmetic: `${whole(accepted + producer.lost)} wanted − ${whole(accepted)} accepted in those ${formatDuration(span.to - span.from)} = ${whole(producer.lost)}.`,
      confirm: confirmCreations(
        'calls with a response_code other than OK. Only the producer knows which it gave up on.',
      ),
    });
  }
  if (retries === 'naive' && factor >= STORM_FACTOR) {
    findings.push({
      rule: 'producer-retry-storm',
      ...common,
      message: `The producer of ${queue.name} makes ${formatNumber(factor)} CreateTask calls per task ${during(span)}, while the service is already failing. Google warns that this slows recovery, and advises adaptive throttling.`,
      arithmetic: `${formatCount(Math.round(calls), 'call')} for ${whole(accepted + producer.lost)} tasks.`,
      confirm: confirmCreations('the rate of calls rises as their errors do.'),
      fix: {
        label: 'Throttle the producer adaptively',
        edits: [{ path: `${queue.path}.producer.retries`, value: 'adaptive' }],
      },
    });
  }
  return findings;
}
