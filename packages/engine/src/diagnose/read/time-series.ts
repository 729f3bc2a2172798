import { METRICS } from '../../formulas/index.ts';
import { type Measure, type Point, spacingOf } from './metric-store.ts';
import type { Scope } from './scope.ts';
import { amountOf, expected, type Fields, fieldsOf, momentOf, textOf } from './values.ts';

export const METRIC_OF: Readonly<Record<Measure, string>> = {
  attempts: METRICS.attempts,
  created: METRICS.requests,
  depth: METRICS.depth,
  delay: METRICS.delays,
};

const MEASURES = Object.keys(METRIC_OF) as Measure[];

export const isTimeSeries = (value: Fields): boolean => 'metric' in value && ('points' in value || 'resource' in value);

export const metricTypeOf = (series: Fields): string => textOf(fieldsOf(series.metric).type) ?? 'an unnamed metric';

export const measureOf = (series: Fields): Measure | undefined =>
  MEASURES.find((measure) => METRIC_OF[measure] === metricTypeOf(series).toLowerCase());

export function labelsOf(series: Fields): Record<string, string> {
  const labels = { ...fieldsOf(fieldsOf(series.resource).labels), ...fieldsOf(fieldsOf(series.metric).labels) };
  return Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, textOf(value) ?? '']));
}

/** The points of a `timeSeries.list` series, raw or aligned, in any order. */
export function pointsOf(series: Fields, measure: Measure, scope: Scope): Point[] {
  const { points = [] } = series;
  if (!Array.isArray(points)) throw expected('points', 'a list', points);
  const timed = points.map((point) => {
    const { interval, value } = fieldsOf(point);
    const { startTime, endTime } = fieldsOf(interval);
    const end = momentOf(endTime, 'interval.endTime');
    return { end, span: startTime ? end - momentOf(startTime, 'interval.startTime') : 0, value: fieldsOf(value) };
  });
  const spacing = spacingOf(timed.map(({ end }) => end));
  const isCount = measure === 'attempts' || measure === 'created';
  return timed.flatMap(({ end, span, value }): Point[] => {
    if (span < 0) throw expected('interval.startTime', 'a time before endTime', `${-span} s after it`);
    const period = span >= 1 ? span : spacing;
    if (value.distributionValue) {
      const { count = 0, mean = 0 } = fieldsOf(value.distributionValue);
      // A task can leave a moment before its time, which makes a mean slightly negative.
      const delay = Number(mean) < 0 ? 0 : amountOf(mean, 'mean');
      return amountOf(count, 'count') ? [{ end, period, value: delay }] : [];
    }
    if (value.doubleValue === undefined)
      return [{ end, period, value: amountOf(value.int64Value, 'int64Value') / (isCount ? period : 1) }];
    if (isCount && series.metricKind === 'DELTA')
      scope.note('Its doubleValue points were read as rates per second. If they are means, export with no aligner.');
    return [{ end, period, value: amountOf(value.doubleValue, 'doubleValue') }];
  });
}
