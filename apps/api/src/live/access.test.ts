import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createLive } from './index.ts';
import { liveOptions, serveLive } from './testing/loopback.ts';

const LOCAL = 'http://localhost:8550';
const PUBLIC = 'http://tools.test';
const BEARER = { authorization: 'Bearer secret' };
const TOKEN = { token: 'secret', exposed: true };

test.each([
  ['a plain client', {}, LOCAL, {}, 200],
  ['our own page', {}, LOCAL, { origin: LOCAL, 'sec-fetch-site': 'same-origin' }, 200],
  ["another site's page", {}, LOCAL, { origin: 'https://other.test' }, 403],
  ['a page on another local port', {}, LOCAL, { origin: 'http://localhost:3000' }, 403],
  ['a sandboxed page', {}, LOCAL, { origin: 'null' }, 403],
  ["another site's image", {}, LOCAL, { 'sec-fetch-site': 'cross-site' }, 403],
  ['a name pointed at loopback', {}, PUBLIC, { origin: PUBLIC, 'sec-fetch-site': 'same-origin' }, 403],
  ['a proxy, with no token set', {}, LOCAL, { 'x-forwarded-for': '192.0.2.1' }, 403],
  ['a task that came back', {}, LOCAL, { 'x-cloudtasks-taskname': '1' }, 403],
  ['anyone, when exposed with no token', { exposed: true }, LOCAL, BEARER, 403],
  ['a client without the token', TOKEN, PUBLIC, {}, 401],
  ['a client with a wrong token', TOKEN, PUBLIC, { authorization: 'Bearer secre' }, 401],
  ['a local client without the token', { token: 'secret' }, LOCAL, {}, 401],
  ['a client with the token', TOKEN, PUBLIC, BEARER, 200],
  ['our page behind a proxy', TOKEN, LOCAL, { ...BEARER, origin: PUBLIC, 'x-forwarded-host': 'tools.test' }, 200],
  ["another site's page with the token", TOKEN, PUBLIC, { ...BEARER, origin: 'https://other.test' }, 403],
])('%s', async (_, options, base, headers, status) => {
  const live = createLive({ ...liveOptions, ...options });
  onTestFinished(() => live.close());
  const paths = ['api/v1/live', 'v2/projects/p/locations/l/queues', 'v2beta3/projects/p/locations/l/queues'];
  for (const path of paths) expect((await live.routes.request(`${base}/${path}`, { headers })).status).toBe(status);
  const change = { method: 'POST', headers, body: '{"kind":"stop"}' };
  expect((await live.routes.request(`${base}/api/v1/live/rehearsal/changes`, change)).status).toBe(
    status === 200 ? 404 : status,
  );
});

test.each([
  ['1.0', 403],
  ['1.1', 200],
])('with no token, HTTP/%s gets %i, since nginx by default gives no other sign of itself', async (version, status) => {
  const { port } = await serveLive();
  const socket = connect(port, '127.0.0.1');
  socket.write(`GET /api/v1/live HTTP/${version}\r\nHost: 127.0.0.1:${port}\r\nConnection: close\r\n\r\n`);
  expect((await socket.toArray()).join('').split(' ')[1]).toBe(String(status));
});
