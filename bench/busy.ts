import { setTimeout as sleep } from 'node:timers/promises';
import { serveBuild } from '../scripts/serve-build.mjs';
import { median, type Row, type Section } from './section.ts';
import { steadyPlan, timeRequest } from './workloads.ts';

const HEAVY = 20;
const PATHS = ['healthz', ''];

async function sample(url: string, goOn: (samples: number) => boolean): Promise<number[][]> {
  const times: number[][] = PATHS.map(() => []);
  for (let samples = 0; goOn(samples); samples++) {
    for (const [i, path] of PATHS.entries()) times[i]?.push((await timeRequest(url + path)).milliseconds);
    await sleep(20);
  }
  return times;
}

const shown = (times: number[]): string =>
  `median ${median(times).toFixed(1)} ms, worst ${Math.max(...times).toFixed(0)} ms`;

export const section: Section = {
  title: `While ${HEAVY} exact simulations of 4 million tasks are asked for at once`,
  async measure(): Promise<Row[]> {
    const server = await serveBuild();
    try {
      await sample(server.url, (samples) => samples < 50);
      const idle = await sample(server.url, (samples) => samples < 100);
      let running = true;
      const heavy = Promise.all(
        Array.from({ length: HEAVY }, () =>
          timeRequest(`${server.url}api/v1/simulations?method=exact`, steadyPlan(10_000)),
        ),
      ).finally(() => {
        running = false;
      });
      const busy = await sample(server.url, () => running);
      if ((await heavy).some(({ status }) => status !== 200)) throw new Error('A simulation was refused.');
      return PATHS.map((path, i) => {
        const [before = [], during = []] = [idle[i], busy[i]];
        return {
          what: `GET /${path}`,
          measured: shown(during),
          beside: `idle: ${shown(before)}`,
          ratio: (median(during) / median(before)).toFixed(1),
        };
      });
    } finally {
      await server.stop();
    }
  },
};
