import { InputError } from '../../base/problem.ts';
import type { Cause, LimitSpan } from '../../result/schema.ts';
import { diagnose } from '../diagnose.ts';
import { readTelemetry } from '../read/read-telemetry.ts';
import type { Diagnosis } from '../schema.ts';
import { EPOCH } from './export-files.ts';
import { randomIncident, TWIST_NAMES } from './incidents.ts';
import { logFile, mainCause, metricFiles, observe } from './observe.ts';

export const EVIDENCE = ['Metrics and logs', 'Metrics only', 'Logs only'] as const;

export interface Trial {
  truth: Cause;
  /** The run's time 0, in seconds since 1970. */
  epoch: number;
  limitedBy: LimitSpan[];
  /** For each kind of evidence; undefined where the readers found nothing in it. */
  diagnoses: (Diagnosis | undefined)[];
}

/** What a diagnosis should name: the limit of the last two minutes or, if none, the longest that lasted a minute. */
function truthOf(spans: LimitSpan[]): Cause {
  const end = spans.at(-1)?.to ?? 0;
  const lately = mainCause(spans, end - 120, end).cause;
  const longest = mainCause(
    spans.filter(({ cause }) => cause !== 'demand'),
    0,
    end,
  );
  return lately !== 'demand' || longest.seconds < 60 ? lately : longest.cause;
}

/** Simulates one seeded incident and diagnoses it from export files alone. */
export async function blindTrial(seed: number): Promise<Trial> {
  const observation = observe(randomIncident(seed));
  const { config, limitedBy } = observation;
  const turn = Math.floor(seed / TWIST_NAMES.length);
  const [metrics, log] = [metricFiles(observation, turn), logFile(observation, Math.floor(turn / 3))];
  const diagnoses: Trial['diagnoses'] = [];
  for (const files of [[...metrics, log], metrics, [log]]) {
    const telemetry = await readTelemetry(files, { queue: config.queue.id, csvValues: 'rates' }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
    });
    diagnoses.push(telemetry ? diagnose({ ...config, telemetry }) : undefined);
  }
  return { truth: truthOf(limitedBy), epoch: EPOCH, limitedBy, diagnoses };
}
