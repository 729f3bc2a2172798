import { InputError } from '@rampwise/engine';
import { JOBS } from '../jobs/index.ts';
import { inputProblem, logFault, notJson, OUR_FAULT } from '../problem.ts';
import { type JobOutcome, type JobTask, PROGRESS_SCALE, Shared } from './protocol.ts';

class Cancelled extends Error {}

/** Piscina calls a worker's default export. */
export default async function performJob({ job, body, query, shared }: JobTask): Promise<JobOutcome> {
  const onProgress = (done: number): void => {
    if (Atomics.load(shared, Shared.cancelled)) throw new Cancelled();
    Atomics.store(shared, Shared.progress, done * PROGRESS_SCALE);
  };
  let value: unknown;
  try {
    value = JSON.parse(body);
  } catch (error) {
    return { problem: notJson(error as SyntaxError) };
  }
  try {
    onProgress(0);
    return { json: JSON.stringify(await JOBS.find(({ name }) => name === job)?.perform(value, query, onProgress)) };
  } catch (error) {
    if (error instanceof InputError) return { problem: inputProblem(error) };
    if (!(error instanceof Cancelled)) logFault(error);
    return { problem: OUR_FAULT };
  }
}
