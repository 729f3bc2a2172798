import { spawnSync } from 'node:child_process';
import { formatNumber } from '@rampwise/engine';
import { BUILT_CLI } from '../scripts/serve-build.mjs';
import { median, type Row, type Section } from './section.ts';
import { bareLoop, type PeerRun, peerPath, steadyPlan, timeCommand } from './workloads.ts';

const SIMULATED = 20_000;
const ROUNDS = 5;

const perSecond = ({ attempts, seconds }: PeerRun): number => attempts / seconds;
const speed = (rate: number): string => `${formatNumber(Number(rate.toPrecision(3)))} attempts/s`;

/** Debian's python3-simpy3 is seen only by Debian's own Python. */
function simpy(): number | undefined {
  const runs = ['python3', '/usr/bin/python3'].map((python) =>
    spawnSync(python, [peerPath('simpy_peer.py'), '500'], { encoding: 'utf8' }),
  );
  const run = runs.find(({ status }) => status === 0);
  return run && perSecond(JSON.parse(run.stdout));
}

export const section: Section = {
  title: 'Exact driver',
  async measure(): Promise<Row[]> {
    // Taking turns spreads any drift in the machine's speed over both.
    const rounds = Array.from({ length: ROUNDS }, () => {
      const startUp = timeCommand(BUILT_CLI, steadyPlan(10), 'exact').seconds;
      const { attempts, seconds } = timeCommand(BUILT_CLI, steadyPlan(SIMULATED), 'exact');
      return { exact: attempts / (seconds - startUp), bare: perSecond(bareLoop(SIMULATED)) };
    });
    const exact = median(rounds.map((round) => round.exact));
    const bare = median(rounds.map((round) => round.bare));
    const python = simpy();
    const what = '8 million tasks, with all metrics';
    return [
      { what, measured: speed(exact), beside: `bare event loop: ${speed(bare)}`, ratio: (exact / bare).toFixed(2) },
      {
        what,
        measured: speed(exact),
        beside: python ? `SimPy: ${speed(python)}` : 'SimPy is not installed',
        ratio: python ? (exact / python).toFixed(0) : '-',
      },
    ];
  },
};
