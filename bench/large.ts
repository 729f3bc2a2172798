import { BUILT_CLI, serveBuild } from '../scripts/serve-build.mjs';
import { LARGE_PLANS } from './large-plans.ts';
import { median, type Row, type Section } from './section.ts';
import { bareLoopSeconds, timeCommand, timeWarm } from './workloads.ts';

const RUNS = 5;

export const section: Section = {
  title: 'The largest plans, by the command and by a warm server',
  async measure(): Promise<Row[]> {
    const server = await serveBuild();
    const rows: Row[] = [];
    try {
      for (const [what, plan] of LARGE_PLANS) {
        const runs = Array.from({ length: RUNS }, () => timeCommand(BUILT_CLI, plan, 'flow'));
        const cpu = median(runs.map(({ cpuSeconds }) => cpuSeconds));
        const megabytes = median(runs.map(({ peakMegabytes }) => peakMegabytes));
        const served = (await timeWarm(server.url, plan, 'profile=typical', 3, RUNS)) / 1000;
        const bare = bareLoopSeconds(2500);
        rows.push({
          what,
          measured: `command ${cpu.toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB; server ${served.toFixed(2)} s`,
          beside: `bare loop, one million tasks: ${(bare * 1000).toFixed(0)} ms`,
          ratio: `${(cpu / bare).toFixed(0)}; ${(served / bare).toFixed(1)}`,
        });
      }
      return rows;
    } finally {
      await server.stop();
    }
  },
};
