import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Plan, PlanQueue, Result } from '@rampwise/engine';
import { median } from './section.ts';

export const peerPath = (name: string): string => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

/** What the bare loop and SimPy model too: Poisson arrivals, exponential latency, 10% failures, default settings. */
export const steadyPlan = (duration: number, queue: Partial<PlanQueue> = {}, rate = 400): Plan => ({
  version: 1,
  duration,
  queues: [{ id: 'q', target: 't', start: 'warm', ...queue }],
  targets: [{ id: 't', latency: { kind: 'exponential', mean: 0.2 }, errorRate: 0.1 }],
  traffic: [{ kind: 'steady', queue: 'q', rate }],
  assumptions: { profile: 'off' },
});

/** Google's ramp from 500 to 740,000 tasks a second: 665 million tasks. */
export const launchPlan = (count: number): Plan => ({
  version: 1,
  duration: '95m',
  queues: [{ id: 'q', target: 't', start: 'warm', count }],
  targets: [{ id: 't', latency: { kind: 'constant', value: 0.05 }, errorRate: 0.01 }],
  traffic: [{ kind: 'ramp', queue: 'q', startRate: 500, growth: 0.5, every: '5m' }],
  assumptions: { profile: 'off' },
});

export interface PeerRun {
  attempts: number;
  seconds: number;
}

export const bareLoop = (simulated: number): PeerRun =>
  JSON.parse(execFileSync(process.execPath, [peerPath('bare-loop.mjs'), String(simulated)], { encoding: 'utf8' }));

export const bareLoopSeconds = (simulated: number): number => median([0, 1, 2].map(() => bareLoop(simulated).seconds));

export interface TimedRun extends PeerRun {
  peakMegabytes: number;
  /** Of all its threads. */
  cpuSeconds: number;
}

/** Runs the built command, which reports its own use of memory and CPU as it exits. */
export function timeCommand(cli: string, plan: Plan, method: 'exact' | 'flow'): TimedRun {
  const report =
    'data:text/javascript,process.on("exit",()=>{console.log(JSON.stringify(process.resourceUsage()));process.exitCode=0})';
  const start = performance.now();
  const output = execFileSync(
    process.execPath,
    ['--import', report, cli, 'simulate', '-', '--method', method, '--json'],
    { input: JSON.stringify(plan), encoding: 'utf8', maxBuffer: 2 ** 28 },
  );
  const seconds = (performance.now() - start) / 1000;
  const [json = '', usage = ''] = output.trim().split('\n');
  const result: Result = JSON.parse(json);
  const { maxRSS, userCPUTime, systemCPUTime }: NodeJS.ResourceUsage = JSON.parse(usage);
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
  return { attempts: result.totals.attempts, seconds, cpuSeconds, peakMegabytes: maxRSS / 1024 };
}

export async function timeRequest(url: string, plan?: Plan): Promise<{ milliseconds: number; status: number }> {
  const start = performance.now();
  const response = await fetch(
    url,
    plan && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(plan) },
  );
  await response.arrayBuffer();
  return { milliseconds: performance.now() - start, status: response.status };
}

/** The median milliseconds of a simulation by a server that has run it before, on other seeds. */
export async function timeWarm(
  server: string,
  plan: Plan,
  query: string,
  warmUp: number,
  timed: number,
): Promise<number> {
  const times: number[] = [];
  for (let seed = 0; seed < warmUp + timed; seed++) {
    const { milliseconds, status } = await timeRequest(`${server}api/v1/simulations?fixes=false&${query}`, {
      ...plan,
      seed,
    });
    if (status !== 200) throw new Error(`The server answered ${status}.`);
    times.push(milliseconds);
  }
  return median(times.slice(warmUp));
}
