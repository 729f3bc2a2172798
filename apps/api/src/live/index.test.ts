import { v2, v2beta3 } from '@google-cloud/tasks';
import { OAuth2Client, PassThroughClient } from 'google-auth-library';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PARENT, QUEUE } from './testing/fake-service.ts';
import { recordingTarget, serveLive, until } from './testing/loopback.ts';

vi.stubEnv('METADATA_SERVER_DETECTION', 'none');

function clientOf({ CloudTasksClient }, port, authClient = new PassThroughClient()) {
  const client = new CloudTasksClient({
    fallback: true,
    protocol: 'http',
    apiEndpoint: '127.0.0.1',
    port,
    projectId: 'p',
    authClient,
  });
  onTestFinished(() => client.close());
  return client;
}

test("Google's Node client manages queues and tasks", async () => {
  const [{ port }, target] = [await serveLive(), await recordingTarget()];
  const client = clientOf(v2, port);
  const retryConfig = { maxAttempts: -1, minBackoff: { nanos: 250_000_000 } };
  const [queue] = await client.createQueue({ parent: PARENT, queue: { name: QUEUE, retryConfig } });
  expect(queue).toMatchObject({ state: 'RUNNING', retryConfig });
  await client.createQueue({ parent: PARENT, queue: { name: `${QUEUE}2` } });
  await expect(client.createQueue({ parent: PARENT, queue: { name: `${QUEUE}_` } })).rejects.toThrow(
    /must be formatted/,
  );
  expect((await client.listQueues({ parent: PARENT, pageSize: 1 }))[0]).toHaveLength(2);
  const [updated] = await client.updateQueue({
    queue: { name: QUEUE, rateLimits: { maxDispatchesPerSecond: 100 } },
    updateMask: { paths: ['rate_limits.max_dispatches_per_second'] },
  });
  expect(updated).toMatchObject({ rateLimits: { maxBurstSize: 20 }, retryConfig });
  expect((await client.pauseQueue({ name: QUEUE }))[0].state).toBe('PAUSED');

  const body = Buffer.from('{"who":"???>>>"}');
  const httpRequest = {
    url: `${target.url}/jobs`,
    httpMethod: 'PUT',
    body,
    oidcToken: { serviceAccountEmail: 'a@b.test' },
  };
  const add = (id) => client.createTask({ parent: QUEUE, task: { name: `${QUEUE}/tasks/${id}`, httpRequest } });
  for (const id of ['run', 'deleted', 'resumed']) await add(id);
  await expect(add('run')).rejects.toThrow(/ALREADY_EXISTS/);
  const [task] = await client.getTask({ name: `${QUEUE}/tasks/run`, responseView: 'FULL' });
  expect(Buffer.from(task.httpRequest.body)).toEqual(body);
  await client.deleteTask({ name: `${QUEUE}/tasks/deleted` });
  expect((await client.listTasks({ parent: QUEUE, pageSize: 1 }))[0]).toHaveLength(2);
  await client.runTask({ name: task.name });
  await until(() => target.seen.length === 1);
  await client.resumeQueue({ name: QUEUE });
  await until(() => target.seen.length === 2);
  expect(target.seen.map(({ headers }) => headers['x-cloudtasks-taskname'])).toEqual(['run', 'resumed']);
  expect(target.seen[0]).toMatchObject({
    method: 'PUT',
    body: `${body}`,
    headers: { 'user-agent': 'Google-Cloud-Tasks' },
  });

  expect((await client.purgeQueue({ name: QUEUE }))[0].purgeTime).not.toBeNull();
  await expect(client.getIamPolicy({ resource: QUEUE })).rejects.toThrow(/UNIMPLEMENTED/);
  await client.deleteQueue({ name: QUEUE });
  await expect(client.getQueue({ name: QUEUE })).rejects.toThrow(/NOT_FOUND/);
});

test('its v2beta3 client routes a queue and reads the enforced rate', async () => {
  const [{ port }, target] = [await serveLive({ profile: 'typical' }), await recordingTarget()];
  const client = clientOf(v2beta3, port);
  const uriOverride = { scheme: 'HTTP', host: '127.0.0.1', port: target.port, pathOverride: { path: '/in' } };
  await client.createQueue({ parent: PARENT, queue: { name: QUEUE, httpTarget: { uriOverride } } });
  const [{ stats }] = await client.getQueue({ name: QUEUE, readMask: { paths: ['stats'] } });
  expect(stats.effectiveExecutionRate).toBe(1);
  await client.createTask({ parent: QUEUE, task: { httpRequest: { url: 'https://prod.test/old' } } });
  await until(() => target.seen.length);
  expect(target.seen[0].url).toBe('/in');
});

test('with a token set, the client sends it as its access token', async () => {
  const { port } = await serveLive({ token: 'secret' });
  const authClient = new OAuth2Client();
  authClient.setCredentials({ access_token: 'secret' });
  const request = { parent: PARENT, queue: { name: QUEUE } };
  await expect(clientOf(v2, port).createQueue(request)).rejects.toThrow(/UNAUTHENTICATED/);
  expect((await clientOf(v2, port, authClient).createQueue(request))[0].name).toBe(QUEUE);
});

test('under a flaky target every accepted task ends exactly once', async () => {
  const outcomes = new Map();
  const target = await recordingTarget(({ headers }, response, i) => {
    const id = headers['x-cloudtasks-taskname'];
    const outcome = [200, 500, 'reset', 429, 200, 503, 404][i % 7];
    outcomes.set(id, [...(outcomes.get(id) ?? []), outcome]);
    return outcome === 'reset' ? response.socket.resetAndDestroy() : outcome;
  });
  const { call } = await serveLive();
  await call('POST', `v2/${PARENT}/queues`, { name: QUEUE, retryConfig: { maxAttempts: 3, minBackoff: '0.01s' } });
  for (let i = 0; i < 200; i++) await call('POST', `v2/${QUEUE}/tasks`, { task: { httpRequest: { url: target.url } } });
  const status = async () => (await call('GET', 'api/v1/live')).queues[0];
  await until(async () => (await status()).tasks === 0);
  const histories = [...outcomes.values()];
  const succeeded = histories.filter((history) => history.indexOf(200) === history.length - 1).length;
  const dropped = histories.filter((history) => history.length === 3 && !history.includes(200)).length;
  expect(succeeded + dropped).toBe(200);
  expect(await status()).toMatchObject({ succeeded, dropped, attempts: target.seen.length });
});

test('it never takes a task for its own API', async () => {
  const { call, port } = await serveLive();
  await call('POST', `v2/${PARENT}/queues`, { name: QUEUE });
  const task = { httpRequest: { url: `http://localhost:${port}/v2/${QUEUE}:purge` } };
  expect((await call('POST', `v2/${QUEUE}/tasks`, { task })).error.message).toContain('own address');
});

test('shutdown finishes what is in flight, starts nothing more, and says what was left', async () => {
  const held = [];
  const target = await recordingTarget((_, response) => void held.push(response));
  const { call, close } = await serveLive();
  const add = () => call('POST', `v2/${QUEUE}/tasks`, { task: { httpRequest: { url: target.url } } });
  await call('POST', `v2/${PARENT}/queues`, { name: QUEUE, rateLimits: { maxConcurrentDispatches: 2 } });
  for (let i = 0; i < 5; i++) await add();
  await until(() => held.length === 2);
  const closing = close();
  expect((await add()).error.status).toBe('UNAVAILABLE');
  for (const response of held) response.end();
  expect(await closing).toMatch(new RegExp(`lost: 3 tasks.\\n  ${QUEUE}: 3$`));
  expect(target.seen).toHaveLength(2);
});
