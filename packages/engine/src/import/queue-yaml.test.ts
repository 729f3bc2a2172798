import { expect, test } from 'vitest';
import { importing } from './testing/importing.ts';

const entry = (keys) => importing(`queue:\n- { name: q, ${keys} }`);

// The values are those of gcloud's app_deploy_migration_util.py and task_queues_convertors.py.
test.each([
  [
    'rate: 5/s',
    {
      rateLimits: { maxBurstSize: 5, maxConcurrentDispatches: 1000 },
      retryConfig: { maxAttempts: -1, maxRetryDuration: '0s' },
    },
  ],
  ['rate: 7/h', { rateLimits: { maxDispatchesPerSecond: 0.001944444 } }],
  ['rate: 0/m', { start: 'paused' }],
  [
    'rate: 1/s, bucket_size: 0, max_concurrent_requests: 9000',
    { rateLimits: { maxBurstSize: 5, maxConcurrentDispatches: 5000 } },
  ],
  ['rate: 1/s, target: v2.worker', { appEngineRoutingOverride: { service: 'worker', version: 'v2' } }],
  [
    'rate: 1/s, retry_parameters: { task_retry_limit: 0, max_doublings: 0 }',
    { retryConfig: { maxAttempts: 1, maxDoublings: 16 } },
  ],
  ['rate: 1/s, retry_parameters: { task_age_limit: 1.51m }', { retryConfig: { maxRetryDuration: '90s' } }],
  [
    'rate: 1/s, retry_parameters: { min_backoff_seconds: 7200 }',
    { retryConfig: { minBackoff: '7200s', maxBackoff: '7200s' } },
  ],
  [
    'rate: 1/s, retry_parameters: { max_backoff_seconds: 0.05 }',
    { retryConfig: { minBackoff: '0.05s', maxBackoff: '0.05s' } },
  ],
])('%s is converted as gcloud converts it', async (keys, queue) => {
  expect((await entry(keys)).first).toMatchObject(queue);
});

test('its tasks go to App Engine, where 429 does not slow the queue', async () => {
  expect((await entry('rate: 1/s, target: worker')).plan.targets).toEqual([
    { id: 'worker-service', platform: 'appEngine' },
  ]);
});

test('a misspelt or misplaced key is named', async () => {
  const { said } = await entry('rate: 1/s, bucket_sise: 3, task_retry_limit: 1');
  expect(said).toMatch(/Did you mean "bucket_size"[\s\S]*task_retry_limit inside retry_parameters/);
});

test('anchors and merges are followed, and a name of digits stays as written', async () => {
  const { rates } = await importing('queue:\n- &base { name: 007, rate: 3/s }\n- { <<: *base, name: b }');
  expect(rates).toEqual({ '007': 3, b: 3 });
});

test('a placeholder stays open until it is given', async () => {
  const text = 'queue:\n- name: q\n  rate: {{ rate }}/m';
  expect((await importing(text)).unresolved).toMatchObject([{ name: 'rate', line: 3 }]);
  expect((await importing(text, { values: { rate: '120' } })).rates).toEqual({ q: 2 });
});

test('queue.xml names the line of a bad value', async () => {
  await expect(
    importing('<queue-entries>\n<queue>\n<name>q</name>\n<rate>fast</rate></queue></queue-entries>'),
  ).rejects.toThrow(/line 4: A rate/);
});
