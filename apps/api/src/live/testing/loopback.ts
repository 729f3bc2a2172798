import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { simulate } from '@rampwise/engine/simulate';
import { onTestFinished, vi } from 'vitest';
import { createLive } from '../index.ts';

/** A server on a free loopback port, for the length of the test. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { server, port, url: `http://127.0.0.1:${port}` };
}

/** A handler that keeps what it is sent. `reply` gives a status, or answers by itself. */
export async function recordingTarget(reply = () => 200) {
  const seen = [];
  const target = await listen(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const entry = { method: request.method, url: request.url, headers: request.headers, body };
    const status = await reply(entry, response, seen.push(entry) - 1);
    if (typeof status === 'number') response.writeHead(status).end();
  });
  return { ...target, seen };
}

export const liveOptions = {
  profile: 'off',
  allowTargets: [],
  appEngine: [],
  exposed: false,
  simulate: async (plan, options) => simulate(plan, options),
};

export async function serveLive(options = {}) {
  const live = createLive({ ...liveOptions, ...options });
  const served = await listen(getRequestListener(live.routes.fetch));
  let closed: Promise<string> | undefined;
  const close = () => {
    closed ??= live.close();
    return closed;
  };
  live.listening(served.server.address());
  onTestFinished(close);
  const call = async (method, path, body) => {
    const response = await fetch(`${served.url}/${path}`, { method, body: JSON.stringify(body) });
    return response.json();
  };
  return { ...served, call, close };
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
