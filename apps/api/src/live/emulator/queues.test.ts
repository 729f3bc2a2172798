import { parsePlan } from '@rampwise/engine';
import { expect, test } from 'vitest';
import { fakeService, PARENT, QUEUE } from '../testing/fake-service.ts';
import { createPlanQueues } from './plan-queues.ts';
import { writeDuration } from './proto-json.ts';

test("a bare queue reads back with Google's defaults, and 0 means unset", async () => {
  const { createQueue } = fakeService();
  expect(await createQueue({ rateLimits: { maxDispatchesPerSecond: 0, maxBurstSize: -1 }, retryConfig: null })).toEqual(
    {
      name: QUEUE,
      rateLimits: { maxDispatchesPerSecond: 500, maxBurstSize: 100, maxConcurrentDispatches: 1000 },
      retryConfig: { maxAttempts: 100, minBackoff: '0.100s', maxBackoff: '3600s', maxDoublings: 16 },
      state: 'RUNNING',
    },
  );
});

test.each([
  [0.1, '0.100s'],
  [1000, '1000s'],
  [1.0005, '1.000500s'],
  [86_400_000, '86400000s'],
])('%d seconds are written %s', (seconds, text) => expect(writeDuration(seconds)).toBe(text));

test.each([
  [{ rateLimits: { maxDispatchesPerSecond: 501 } }, /RateLimits.maxDispatchesPerSecond.* 500, got 501/],
  [{ rateLimits: { maxConcurrentDispatches: 5001 } }, /RateLimits.maxConcurrentDispatches.*5,000/],
  [{ retryConfig: { maxAttempts: -2 } }, /RetryConfig.maxAttempts.*-1/],
  [{ retryConfig: { minBackoff: '5m' } }, /RetryConfig.minBackoff.*"300s"/],
  [{ retryConfig: { minBackoff: '-1s' } }, /RetryConfig.minBackoff/],
  [{ retryConfig: { minBackoff: '10s', maxBackoff: '5s' } }, /minBackoff.*maxBackoff/],
  [{ stackdriverLoggingConfig: { samplingRatio: 1.1 } }, /samplingRatio/],
  [{ httpTarget: { uriOverride: { host: '' } } }, /uriOverride.host/],
  [{ httpTarget: { uriOverride: { host: 'a b' } } }, /not a host/],
  [{ httpTarget: { httpMethod: 9 } }, /httpMethod/],
  [{ httpTarget: { headerOverrides: [{ header: { key: 'X', value: 'a\r\nY: b' } }] } }, /character/],
  [{ rateLimit: {} }, /Unknown field "rateLimit"/],
  [{ name: `${PARENT}/queues/under_score` }, /must be formatted/],
  [{ name: 'projects/other/locations/l/queues/q' }, /parent/],
])('refuses %j', async (fields, message) => {
  const { error } = await fakeService().createQueue(fields);
  expect(error).toMatchObject({ code: 400, status: 'INVALID_ARGUMENT', message: expect.stringMatching(message) });
});

test('a mask changes only its paths, in either spelling, and a path with no value gets its default', async () => {
  const { createQueue, call } = fakeService();
  await createQueue({ rateLimits: { maxConcurrentDispatches: 7 }, retryConfig: { maxAttempts: 3, maxDoublings: 2 } });
  const mask = 'rate_limits.max_dispatches_per_second%2CretryConfig.maxAttempts';
  const body = { rate_limits: { max_dispatches_per_second: '100', maxConcurrentDispatches: 9999 } };
  expect(await call('PATCH', `${QUEUE}?updateMask=${mask}`, body)).toMatchObject({
    rateLimits: { maxDispatchesPerSecond: 100, maxBurstSize: 20, maxConcurrentDispatches: 7 },
    retryConfig: { maxAttempts: 100, maxDoublings: 2 },
  });
  expect((await call('PATCH', `${QUEUE}?updateMask=retryConfig`, '')).retryConfig.maxDoublings).toBe(16);
  expect((await call('PATCH', QUEUE, {})).rateLimits.maxConcurrentDispatches).toBe(1000);
  expect((await call('PATCH', `${QUEUE}?updateMask=rateLimits.rate`, {})).error.status).toBe('INVALID_ARGUMENT');
});

test('an update creates a missing queue, cannot change its state, and changes nothing when refused', async () => {
  const { call } = fakeService();
  const queue = await call('PATCH', `${QUEUE}?updateMask=state,retryConfig.maxBackoff`, {
    state: 2,
    retryConfig: { maxBackoff: '5s' },
  });
  expect(queue.state).toBe('RUNNING');
  const refused = await call('PATCH', `${QUEUE}?updateMask=retryConfig.minBackoff`, {
    retryConfig: { minBackoff: '6s' },
  });
  expect(refused.error.code).toBe(400);
  expect(await call('GET', QUEUE)).toEqual(queue);
});

test('only v2beta3 sets the burst, and any v2 update derives it anew', async () => {
  const { createQueue, call } = fakeService();
  const update = async (mask, version) =>
    (await call('PATCH', `${QUEUE}?updateMask=${mask}`, { rateLimits: { maxBurstSize: 5 } }, version)).rateLimits;
  await createQueue();
  expect((await update('rateLimits.maxBurstSize', 'v2')).maxBurstSize).toBe(100);
  expect((await update('rateLimits.maxBurstSize', 'v2beta3')).maxBurstSize).toBe(5);
  expect((await update('retryConfig', 'v2beta3')).maxBurstSize).toBe(5);
  expect((await update('retryConfig', 'v2')).maxBurstSize).toBe(100);
});

test('queues list in order and in pages, by location and state; an empty list is {}', async () => {
  const { createQueue, call } = fakeService();
  const list = (query) => call('GET', `${PARENT}/queues?${query}`);
  expect(await list('')).toEqual({});
  for (const id of ['c', 'a', 'b']) await createQueue({ name: `${PARENT}/queues/${id}` });
  await call('PATCH', 'projects/p/locations/l2/queues/z', {});
  await call('POST', `${PARENT}/queues/b:pause`, {});
  const ids = ({ queues }) => queues.map(({ name }) => name.at(-1));
  const first = await list('pageSize=2');
  await call('DELETE', `${PARENT}/queues/a`);
  const second = await list(`pageSize=2&pageToken=${first.nextPageToken}`);
  expect([ids(first), ids(second), second.nextPageToken]).toEqual([['a', 'b'], ['c'], undefined]);
  expect(ids(await list('filter=state: PAUSED'))).toEqual(['b']);
  expect((await list('pageToken=nonsense')).error.code).toBe(400);
});

test("errors have the real service's statuses and wording, and a deleted name is held for three days", async () => {
  const { createQueue, call, wait } = fakeService();
  const errorOf = async (reply) => Object.values((await reply).error).join(' ');
  expect(await errorOf(call('POST', `${QUEUE}:pause`, {}))).toMatch(/^404 Queue does not exist\..* NOT_FOUND$/);
  expect(await errorOf(call('DELETE', QUEUE))).toBe('404 Requested entity was not found. NOT_FOUND');
  await createQueue();
  expect(await errorOf(createQueue())).toBe('409 Queue already exists ALREADY_EXISTS');
  expect(await call('DELETE', QUEUE)).toEqual({});
  expect(await errorOf(createQueue())).toMatch(/^400 .*existed too recently.* FAILED_PRECONDITION$/);
  wait(3 * 86_400);
  expect((await createQueue()).state).toBe('RUNNING');
});

test.each([
  ['POST', `${QUEUE}:getIamPolicy`],
  ['POST', `${QUEUE}/tasks:batchCreate`],
  ['GET', 'projects/p/locations'],
  ['GET', `${PARENT}/cmekConfig`],
  ['PUT', QUEUE],
])('%s %s is UNIMPLEMENTED', async (method, path) => {
  expect((await fakeService().call(method, path)).error).toMatchObject({ code: 501, status: 'UNIMPLEMENTED' });
});

test("a plan's queues are created under their real names, with their settings and state", async () => {
  const { emulator, call } = fakeService();
  const queue = { id: 'q', count: 2, target: 't', start: 'paused', retryConfig: { minBackoff: '1m' } };
  const plan = { version: 1, duration: 60, project: 'p', location: 'l', targets: [{ id: 't' }] };
  createPlanQueues(emulator, parsePlan({ ...plan, queues: [{ ...queue, rateLimits: { maxBurstSize: 5 } }] }));
  expect(await call('GET', `${QUEUE}0001`)).toMatchObject({
    state: 'PAUSED',
    rateLimits: { maxBurstSize: 5 },
    retryConfig: { minBackoff: '60s' },
  });
});
