import { expect, test } from 'vitest';
import { importing } from './testing/importing.ts';
import { sample } from './testing/samples.ts';

const described = (id, rate, first = '') =>
  `${first}name: projects/p/locations/l/queues/${id}\nrateLimits:\n  maxDispatchesPerSecond: ${rate}\nstate: RUNNING\n`;

test.each(['', '---\n', '\n$ gcloud tasks queues describe b\n'])(
  'queues joined by %j keep their own settings',
  async (joint) => {
    const { plan, rates } = await importing(
      described('a', 1) + joint + described('b', 2, 'httpTarget:\n  httpMethod: PUT\n'),
    );
    expect(rates).toEqual({ a: 1, b: 2 });
    expect(plan.queues.map(({ httpTarget }) => httpTarget)).toEqual([undefined, { httpMethod: 'PUT' }]);
  },
);

test.each([
  ['tabs', (row) => row.split(/ {2,}/).join('\t')],
  ['semicolons', (row) => row.split(/ {2,}/).join(';')],
  ['a box', (row) => `│ ${row.split(/ {2,}/).join(' │ ')} │\n├──┼──┤`],
  ['Markdown', (row) => `| ${row.split(/ {2,}/).join(' | ')} |`],
])('a table with %s reads as the plain one does', async (_, draw) => {
  const drawn = sample('list.txt').trim().split('\n').map(draw).join('\n');
  expect((await importing(`Our queues\n${drawn}`)).plan).toEqual((await importing(sample('list.txt'))).plan);
});

test("Cloud Shell's narrow form of the table is read", async () => {
  const block = (id) =>
    `QUEUE_NAME: ${id}\nSTATE: RUNNING\nMAX_NUM_OF_TASKS: 7\nMAX_RATE (/sec): 1.5\nMAX_ATTEMPTS: unlimited\n\n`;
  const { rates, first } = await importing(block('a') + block('b'));
  expect([rates, first.retryConfig.maxAttempts, first.rateLimits.maxConcurrentDispatches]).toEqual([
    { a: 1.5, b: 1.5 },
    -1,
    7,
  ]);
});

test('a row that lost a cell is refused, not shifted', async () => {
  await expect(importing(sample('list.txt').replace('40.0', ''))).rejects.toThrow(
    /line 5: This row has 4 cells under 5/,
  );
});

test("a client library's numbers for enums, and its snake case, are read", async () => {
  const queue = {
    name: 'projects/p/locations/l/queues/q',
    state: 2,
    rate_limits: { max_dispatches_per_second: 3 },
    httpTarget: { httpMethod: 4, uriOverride: { scheme: 2, port: '8443', uriOverrideEnforceMode: 1 } },
  };
  expect((await importing(`$ curl "$URL"\n${JSON.stringify(queue)}me@host:~$ `)).first).toMatchObject({
    start: 'paused',
    rateLimits: { maxDispatchesPerSecond: 3 },
    httpTarget: {
      httpMethod: 'PUT',
      uriOverride: { scheme: 'HTTPS', port: 8443, uriOverrideEnforceMode: 'IF_NOT_EXISTS' },
    },
  });
});

test('of two descriptions of one queue the later holds', async () => {
  const again = sample('describe.txt').replace('40.0', '80.0');
  expect(await importing(sample('describe.txt') + again)).toMatchObject({
    rates: { receipts: 80 },
    said: expect.stringContaining('shown twice'),
  });
});

test('a missing page is mentioned', async () => {
  expect((await importing(sample('rest.json').replace('{', '{ "nextPageToken": "x",'))).said).toContain('later pages');
});

test('a Cloud Scheduler job is not taken for a queue', async () => {
  const job = 'name: projects/p/locations/l/jobs/j\nretryConfig:\n  maxDoublings: 5\n';
  const manifest = 'apiVersion: v1\nspec:\n  retryConfig:\n    maxDoublings: 5\n';
  expect((await importing({ job, manifest, queue: sample('describe.txt') })).ids).toEqual(['receipts']);
});
