import { expect, test } from 'vitest';
import { RefusalMonitor } from './refusal-monitor.ts';

/** Plays twenty minutes, with the requests and refusals of each ten seconds. */
function overloadOf(counts) {
  const monitor = new RefusalMonitor(0.01, 1200);
  let [requests, rejected] = [0, 0];
  for (let at = 10; at <= 1200; at += 10) {
    const [sent, refused] = counts(at);
    requests += sent;
    rejected += refused;
    monitor.mark(at, requests, rejected);
  }
  return monitor.overload;
}

test('three refusals in the last seconds of a long job are no overload', () => {
  expect(overloadOf((at) => (at < 600 ? [1000, 0] : at === 600 ? [70, 3] : [0, 0]))).toBeUndefined();
});

test.each([10, 500, 1200])('a burst at %i s that is 4% refused is one, though nothing surrounds it', (moment) => {
  expect(overloadOf((at) => (at === moment ? [100, 4] : [0, 0]))).toEqual({ from: moment - 10, to: moment });
});

test('refusals count against the lighter traffic that follows them', () => {
  expect(overloadOf((at) => (at < 600 ? [10_000, 0] : at === 600 ? [1000, 200] : [100, 0]))).toBeDefined();
});

test('refusals just after a long calm are a share of five minutes, however seldom the calm was marked', () => {
  const monitor = new RefusalMonitor(0.01, 7200);
  monitor.mark(3600, 360_000, 0);
  monitor.mark(3610, 361_000, 150);
  expect(monitor.worst).toEqual({ from: 3310, to: 3610, requests: expect.closeTo(30_000), rejected: 150 });
  expect(monitor.overload).toBeUndefined();
});

test('a few refusals in one long step are not thinned to nothing', () => {
  const monitor = new RefusalMonitor(0.01, 7200);
  monitor.mark(3600, 240, 5);
  expect(monitor.overload).toEqual({ from: 0, to: 3600 });
});
