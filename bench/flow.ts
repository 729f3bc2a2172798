import { readFileSync } from 'node:fs';
import type { Plan } from '@rampwise/engine';
import { parse } from 'yaml';
import { serveBuild } from '../scripts/serve-build.mjs';
import type { Row, Section } from './section.ts';
import { bareLoopSeconds, launchPlan, steadyPlan, timeWarm } from './workloads.ts';

const WARM_UP = 15;
const TIMED = 11;

const LAUNCH_DAY: Plan = parse(readFileSync(new URL('../examples/launch-day.yaml', import.meta.url), 'utf8'));

export const section: Section = {
  title: 'Flow driver, over HTTP',
  async measure(): Promise<Row[]> {
    const server = await serveBuild();
    const time = (plan: Plan, query: string, warmUp = WARM_UP, timed = TIMED): Promise<number> =>
      timeWarm(server.url, plan, query, warmUp, timed);
    try {
      const cases = [
        ['740,000/s after 90 minutes (665 million tasks)', await time(launchPlan(1600), 'method=flow')],
        ['The same by default, which samples it', await time(launchPlan(1600), 'method=auto')],
        ['The same, sampled under all three profiles', await time(launchPlan(1600), 'profile=all')],
        ['31 days at 4 tasks a minute', await time(steadyPlan(31 * 86_400, {}, 4 / 60), 'profile=off')],
        ['examples/launch-day.yaml under all three profiles', await time(LAUNCH_DAY, 'profile=all', 3, 5)],
      ] as const;
      const bare = bareLoopSeconds(2500) * 1000;
      return cases.map(([what, milliseconds]) => ({
        what,
        measured: `${milliseconds.toFixed(0)} ms`,
        beside: `bare loop, one million tasks: ${bare.toFixed(0)} ms`,
        ratio: (milliseconds / bare).toFixed(2),
      }));
    } finally {
      await server.stop();
    }
  },
};
