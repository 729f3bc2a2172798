import { rounded } from '../../record/sampler.ts';
import type { QueueResult } from '../../result/schema.ts';
import { type Forecast, rangeOf } from '../forecast.ts';
import type { Range, Runbook } from './schema.ts';

const POINTS = 600;

/** The queue with the worst finding, or else the one whose attempts climb furthest from where they start. */
function queueOfInterest({ result: { queues }, findings }: Forecast): number {
  const blamed = findings
    .map(({ subject }) => queues.findIndex(({ id }) => id === subject))
    .find((index) => index >= 0);
  const climb = ({ series: { dispatched } }: QueueResult): number => rangeOf(dispatched).high - (dispatched[0] ?? 0);
  const climbs = queues.map(climb);
  return blamed ?? climbs.indexOf(Math.max(...climbs));
}

/** The series for the chart of a launch review. A sum over all queues would hide traffic that moves between them. */
export function overviewOf(forecast: Forecast): Runbook['overview'] {
  const index = queueOfInterest(forecast);
  const runs = forecast.runs.flatMap(({ queues }) => queues[index] ?? []);
  const length = runs[0]?.series.depth.length ?? 0;
  const width = Math.ceil(length / POINTS);
  const ranges = (name: 'created' | 'dispatched' | 'depth'): Range[] =>
    Array.from({ length: Math.ceil(length / width) }, (_, point) => {
      const parts = runs.map(({ series }) => series[name].slice(point * width, (point + 1) * width));
      return rangeOf(
        parts.map((part) =>
          name === 'depth' ? Math.max(...part) : rounded(part.reduce((a, b) => a + b, 0) / part.length),
        ),
      );
    });
  const attempts = ranges('dispatched');
  return {
    queue: runs[0]?.id ?? '',
    step: forecast.result.step * width,
    created: ranges('created').map(({ high }) => high),
    lowest: attempts.map(({ low }) => low),
    highest: attempts.map(({ high }) => high),
    depth: ranges('depth').map(({ high }) => high),
  };
}
