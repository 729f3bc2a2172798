import type { Plan } from '@rampwise/engine';
import { serveBuild } from '../scripts/serve-build.mjs';
import { median, type Row, type Section } from './section.ts';
import { bareLoopSeconds, launchPlan, steadyPlan, timeRequest } from './workloads.ts';

const WARM_UP = 15;
const TIMED = 11;

export const section: Section = {
  title: 'Flow driver, over HTTP',
  async measure(): Promise<Row[]> {
    const server = await serveBuild();
    const time = async (plan: Plan, profile: string): Promise<number> => {
      const times: number[] = [];
      for (let seed = 0; seed < WARM_UP + TIMED; seed++) {
        const { milliseconds, status } = await timeRequest(
          `${server.url}api/v1/simulations?method=flow&profile=${profile}`,
          { ...plan, seed },
        );
        if (status !== 200) throw new Error(`The server answered ${status}.`);
        times.push(milliseconds);
      }
      return median(times.slice(WARM_UP));
    };
    try {
      const cases = [
        ['740,000/s after 90 minutes (665 million tasks)', await time(launchPlan(1600), 'off')],
        ['The same under all three profiles', await time(launchPlan(1600), 'all')],
        ['31 days at 4 tasks a minute', await time(steadyPlan(31 * 86_400, {}, 4 / 60), 'off')],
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
