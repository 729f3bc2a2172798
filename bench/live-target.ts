import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** What the handler has seen since it was last asked. */
export interface Seen {
  /** When each request came, in seconds. */
  arrivals: number[];
  /** By task, for those sent to /flaky: the status of each attempt, with 0 for a reset. */
  histories: number[][];
}

/** Seven in ten succeed; the rest fail in each way that a handler can. */
const FLAKY = [200, 200, 500, 200, 200, 0, 200, 429, 200, 200, 200, 503, 200, 200, 404, 200, 200, 500, 200, 200];

let arrivals: number[] = [];
let histories = new Map<unknown, number[]>();
let draw = 1;

const server = createServer((request, response) => {
  arrivals.push(performance.now() / 1000);
  request.resume();
  if (request.url === '/flaky') {
    draw = (draw * 48_271) % 2_147_483_647;
    const status = FLAKY[draw % FLAKY.length] ?? 200;
    const task = request.headers['x-cloudtasks-taskname'];
    histories.set(task, [...(histories.get(task) ?? []), status]);
    if (!status) return void response.socket?.resetAndDestroy();
    response.statusCode = status;
  }
  response.end();
});

server.listen(0, '127.0.0.1', 4096, () => process.send?.((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
process.on('message', () => {
  process.send?.({ arrivals, histories: [...histories.values()] } satisfies Seen);
  arrivals = [];
  histories = new Map();
});
