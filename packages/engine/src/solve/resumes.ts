import { planDuration, seconds } from '../base/duration.ts';
import { formatMoment } from '../base/format.ts';
import { entry } from '../base/lists.ts';
import type { PlanEvent } from '../plan/schema.ts';
import type { Draft } from './draft.ts';
import type { Trial } from './trial.ts';

/** Whether tasks wait in a queue that starts paused and is never resumed. Such a plan is harmless only by doing nothing. */
export const strandsTasks = ({ model, runs: [{ result }] }: Trial): boolean =>
  model.queues.some(
    ({ start }, queue) =>
      start === 'paused' &&
      entry(result.queues, queue).totals.remaining > 0 &&
      !model.changes.some((change) => (change.kind === 'pause' || change.kind === 'resume') && change.queue === queue),
  );

/**
 * Resumes each sized group whole, when its first part was to resume: rate steps then pace it better than staggering
 * does. A resume is never moved before that, since the pause has its reasons. A queue never resumed is resumed at once.
 */
export function planResumes(draft: Draft, queues: Iterable<number>): void {
  for (const queue of queues) {
    const { id, start } = entry(draft.plan.queues, queue);
    const events = draft.plan.events ?? [];
    const own = (kind: 'pause' | 'resume'): PlanEvent[] =>
      events.filter((event) => event.kind === kind && event.queue === id);
    const [pauses, resumes] = [own('pause'), own('resume')];
    if (start === 'paused' && !resumes.length && !pauses.length) {
      draft.change(
        {
          path: 'events',
          summary: `Resume "${id}" at ${formatMoment(0)}.`,
          reason: 'It starts paused, and nothing resumed it.',
        },
        { path: 'events[]', value: { kind: 'resume', at: '0s', queue: id } },
      );
      continue;
    }
    const lastPause = Math.max(0, ...pauses.map(({ at }) => seconds(at)));
    const staggered = resumes.filter((event) => seconds(event.at) >= lastPause && 'part' in event && event.part);
    if (staggered.length < 2) continue;
    const at = Math.min(...staggered.map((event) => seconds(event.at)));
    const whole: PlanEvent = { kind: 'resume', at: planDuration(at), queue: id };
    draft.change(
      {
        path: 'events',
        summary: `Resume all of "${id}" at ${formatMoment(at)}.`,
        reason: 'Queues that run together finish together; the limits do the pacing.',
      },
      {
        path: 'events',
        value: events.flatMap((event) => (event === staggered[0] ? [whole] : staggered.includes(event) ? [] : [event])),
      },
    );
  }
}
