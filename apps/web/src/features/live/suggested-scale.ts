import type { Result } from '@rampwise/engine';

/** What a laptop plays with ease, the demo target included. */
const EASY = { rate: 500, tasks: 100_000 };

/** The smallest of 1, 2, 5, 10 and so on that makes the first `duration` seconds easy to play. */
export function suggestedScale({ queues, step }: Result, duration: number): number {
  const peak = (name: 'dispatched' | 'depth'): number =>
    queues.reduce((sum, { series }) => sum + Math.max(0, ...series[name].slice(0, Math.ceil(duration / step))), 0);
  const needed = Math.max(1, peak('dispatched') / (EASY.rate * 1.1), peak('depth') / EASY.tasks);
  const decade = 10 ** Math.floor(Math.log10(needed));
  return decade * ([1, 2, 5].find((multiple) => multiple * decade >= needed) ?? 10);
}
