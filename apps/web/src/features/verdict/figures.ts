import type { Result } from '@rampwise/engine';
import { OUTCOMES } from '@rampwise/engine/what-if';

export interface Figure {
  label: string;
  value: string;
  /** The spread over the profiles, where they differ. */
  range?: string;
  meaning: string;
}

const NEVER = Number.POSITIVE_INFINITY;

/** Work that has an end is judged by when it ends; traffic that goes on, by when the queues keep up with it. */
export function figuresOf(result: Result): Figure[] {
  const runs = Object.values(result.profiles ?? {});
  const ends = [result, ...runs].some(
    ({ finishedAt, duration, step }) => finishedAt !== null && finishedAt < duration - step,
  );
  const left = [ends ? 'Caught up' : 'Finished', 'Refused'];
  return OUTCOMES.filter(({ label }) => !left.includes(label)).map(({ label, meaning, of, format }) => {
    const worded = (value: number): string => (value === NEVER ? 'not in this run' : format(value));
    const values = [result, ...runs].map((run) => of(run) ?? NEVER);
    const [low, high] = [worded(Math.min(...values)), worded(Math.max(...values))];
    const range = values.includes(NEVER) ? `${low} at best; may not happen` : `${low} to ${high}`;
    return { label, meaning, value: worded(of(result) ?? NEVER), range: low === high ? undefined : range };
  });
}
