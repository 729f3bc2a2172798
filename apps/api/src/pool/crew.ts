import { availableParallelism } from 'node:os';
import { SERVER_LIMITS } from '@rampwise/engine';
import { type Perform, performWith, SHARE_AFTER_MS, type TrialOutcome } from '@rampwise/engine/hosting';
import type { Trial } from '@rampwise/engine/simulate';
import type { Piscina } from 'piscina';
import { assetPath, WORKER_FLAGS } from '../assets.ts';
import { heeding, type TrialTask } from './protocol.ts';

const IDLE_MS = 30_000;

const threads = Number(process.env.RAMPWISE_THREADS) || Math.min(SERVER_LIMITS.mostWorkers, availableParallelism());

let pool: Promise<Piscina<TrialTask, TrialOutcome>> | undefined;

/** Most commands are over before they want threads, and never load the pool. */
async function startPool(): Promise<Piscina<TrialTask, TrialOutcome>> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: assetPath('trial-worker.js'),
    execArgv: WORKER_FLAGS,
    minThreads: 0,
    maxThreads: threads,
    idleTimeout: IDLE_MS,
  });
}

/**
 * Carries out one job's work, over every core once it proves long. Trials read the job's cancellation from `shared`
 * themselves: ending their threads would leave the next job to start them cold.
 */
export function performOnCores(shared?: Int32Array): Perform {
  const started = performance.now();
  const crew = {
    wanted: () => threads > 1 && performance.now() - started > SHARE_AFTER_MS,
    async run(trial: Trial): Promise<TrialOutcome> {
      pool ??= startPool();
      return (await pool).run({ trial, shared });
    },
  };
  return performWith(crew, heeding(shared));
}
