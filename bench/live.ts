import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_DISPATCH_DEADLINE, formatNumber, formatRate } from '@rampwise/engine';
import { Pool } from 'undici';
import { Destinations } from '../apps/api/src/live/delivery/destinations.ts';
import { HttpTransport } from '../apps/api/src/live/delivery/transport.ts';
import { WallClock } from '../apps/api/src/live/dispatch/clock.ts';
import { AppEngineHosts } from '../apps/api/src/live/emulator/app-engine.ts';
import { Emulator } from '../apps/api/src/live/emulator/emulator.ts';
import type { QueueFields } from '../apps/api/src/live/emulator/queue-message.ts';
import type { TaskSpec } from '../apps/api/src/live/emulator/task-message.ts';
import type { Seen } from './live-target.ts';
import { median, type Row, type Section } from './section.ts';

const body = Buffer.from(JSON.stringify({ work: 'x'.repeat(189) }));
const headers = { 'Content-Type': 'application/json' };
const CONNECTIONS = 64;
const UNTHROTTLED = { tasks: 40_000, rounds: 3 };
const FLAKY = { tasks: 100_000, attempts: 3 };
/** Past what the API accepts, so that only the dispatcher's own speed limits it. */
const NO_RATE_LIMIT = { maxDispatchesPerSecond: 1e9, maxConcurrentDispatches: CONNECTIONS };

/** Fills paused queues, resumes them, and waits until every task has ended. */
async function dispatch(url: string, queues: number, tasks: number, fields: QueueFields): Promise<Emulator> {
  const clock = new WallClock();
  const destinations = new Destinations([]);
  const transport = new HttpTransport(destinations);
  const emulator = new Emulator({ clock, transport, destinations, constants: null, appEngine: new AppEngineHosts([]) });
  const spec: TaskSpec = { platform: 'http', url, method: 'POST', headers, body, deadline: DEFAULT_DISPATCH_DEADLINE };
  for (let i = 0; i < queues; i++) {
    const queue = emulator.createQueue(`projects/p/locations/l/queues/q${i}`, fields, 'paused');
    for (let left = tasks / queues; left > 0; left--) emulator.createTask(queue, { spec });
  }
  clock.catchUp();
  for (const { live } of emulator.queues.values()) live.resume();
  while (emulator.held.tasks > 0) await sleep(50);
  await transport.close();
  clock.stop();
  return emulator;
}

/** The least that undici can be asked to do: the same requests, one at a time on each connection. */
async function barePool(origin: string, requests: number): Promise<void> {
  const pool = new Pool(origin, { connections: CONNECTIONS });
  let left = requests;
  const worker = async (): Promise<void> => {
    while (left-- > 0) await (await pool.request({ path: '/', method: 'POST', headers, body })).body.dump();
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, worker));
  await pool.close();
}

/** At the handler, leaving out the first half: the opening burst, new connections and the compiler's warm-up. */
function rateOf({ arrivals }: Seen): number {
  const steady = arrivals.slice(arrivals.length >> 1);
  return (steady.length - 1) / ((steady.at(-1) ?? 0) - (steady[0] ?? 0));
}

const rateRow = (what: string, rate: number, beside: string, reference: number): Row => ({
  what,
  measured: formatRate(rate),
  beside: `${beside} ${formatRate(reference)}`,
  ratio: (rate / reference).toFixed(3),
});

/** Holds the dispatcher's counts against what the handler saw of each task. */
function flakyRow({ queues }: Emulator, { histories }: Seen): Row {
  const succeeded = histories.filter((statuses) => statuses.indexOf(200) === statuses.length - 1).length;
  const dropped = histories.filter((statuses) => statuses.length === FLAKY.attempts && !statuses.includes(200)).length;
  const [counted] = [...queues.values()].map(({ status }) => status);
  if (counted?.succeeded !== succeeded || counted.dropped !== dropped || succeeded + dropped !== FLAKY.tasks)
    throw new Error(`The handler saw ${succeeded} succeed and ${dropped} dropped; counted: ${JSON.stringify(counted)}`);
  return {
    what: 'Flaky target: tasks that ended exactly once',
    measured: `${formatNumber(succeeded)} succeeded + ${formatNumber(dropped)} dropped`,
    beside: `accepted ${formatNumber(FLAKY.tasks)}`,
    ratio: ((succeeded + dropped) / FLAKY.tasks).toFixed(3),
  };
}

async function measure(): Promise<Row[]> {
  const handler = fork(new URL('live-target.ts', import.meta.url));
  const origin = `http://127.0.0.1:${(await once(handler, 'message'))[0]}`;
  const seenAfter = async (work: Promise<unknown>): Promise<Seen> => {
    await work;
    handler.send('report');
    return (await once(handler, 'message'))[0];
  };
  try {
    const one = rateOf(await seenAfter(dispatch(origin, 1, 5000, {})));
    const ten = rateOf(await seenAfter(dispatch(origin, 10, 100_000, {})));
    const [ours, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < UNTHROTTLED.rounds; round++) {
      bare.push(rateOf(await seenAfter(barePool(origin, UNTHROTTLED.tasks))));
      ours.push(rateOf(await seenAfter(dispatch(origin, 1, UNTHROTTLED.tasks, { rateLimits: NO_RATE_LIMIT }))));
    }
    const retryConfig = { maxAttempts: FLAKY.attempts, minBackoff: 0.01 };
    const flaky = dispatch(`${origin}/flaky`, 1, FLAKY.tasks, { rateLimits: NO_RATE_LIMIT, retryConfig });
    return [
      rateRow('One queue', one, 'its limit', 500),
      rateRow('Ten queues', ten, 'their limits', 5000),
      rateRow(`Unthrottled, ${CONNECTIONS} at once`, median(ours), 'bare undici pool', median(bare)),
      flakyRow(await flaky, await seenAfter(flaky)),
    ];
  } finally {
    handler.disconnect();
  }
}

export const section: Section = { title: 'Live dispatcher', measure };
