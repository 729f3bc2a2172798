import { formatCount } from '../../base/format.ts';
import { InputError } from '../../base/problem.ts';
import { isRecord } from '../../plan/edit.ts';
import type { Minute, Telemetry } from '../telemetry-schema.ts';
import type { Records } from './format.ts';
import { isLogEntry, LogStore } from './log-store.ts';
import { type Measure, MetricStore, type Point } from './metric-store.ts';
import type { Scope } from './scope.ts';
import { isTimeSeries, labelsOf, METRIC_OF, measureOf, metricTypeOf, pointsOf } from './time-series.ts';
import { type Fields, fieldsOf, textOf } from './values.ts';

const shortName = (measure: Measure): string => METRIC_OF[measure].replace(/^[^/]+\//, '');
const emptyAccount = (): { measures: Set<Measure>; entries: number; skipped: number; example: string } => ({
  measures: new Set(),
  entries: 0,
  skipped: 0,
  example: '',
});

/** Sorts the records of any number of files into one queue's telemetry. */
export class Collector implements Records {
  private readonly metrics: MetricStore;
  private readonly logs: LogStore;
  private readonly files: NonNullable<Telemetry['files']> = [];
  /** For each metric, whether the page that ends it has been seen. */
  private readonly lastPageSeen = new Map<Measure, boolean>();
  private readonly onPage = new Set<Measure>();
  private account = emptyAccount();

  constructor(private readonly scope: Scope) {
    this.metrics = new MetricStore(scope);
    this.logs = new LogStore(scope);
  }

  take(value: Fields): boolean {
    if (isLogEntry(value)) {
      if (this.logs.add(value)) this.account.entries++;
    } else if (isTimeSeries(value)) {
      const measure = measureOf(value);
      if (!measure) this.scope.otherMetrics.add(metricTypeOf(value));
      else this.takeSeries(measure, labelsOf(value), () => pointsOf(value, measure, this.scope));
    } else if ('timeSeries' in value || 'entries' in value) this.takePage(value);
    else return false;
    return true;
  }

  takeSeries(measure: Measure, labels: Record<string, string>, points: () => Point[]): void {
    this.onPage.add(measure);
    if (this.metrics.add(measure, labels, points)) this.account.measures.add(measure);
  }

  takeEnvelope(value: unknown): void {
    for (const item of [value].flat()) {
      if (isRecord(item) && this.take(item)) continue;
      const fields = fieldsOf(item);
      const refusal = textOf(fieldsOf(fields.error).message);
      if (refusal) throw new InputError(`This is an error reply, not data: ${refusal.slice(0, 300)}`);
      if ('rateLimits' in fields) throw new InputError("This is a queue's configuration, not its metrics or logs.");
      // The reply to a query that matches nothing.
      if (isRecord(item) && Object.keys(item).every((key) => key === 'unit')) continue;
      this.skip(JSON.stringify(item));
    }
  }

  skip(text: string): void {
    this.account.skipped++;
    this.account.example ||= text.trim().slice(0, 40);
  }

  endFile(): void {
    const { measures, entries, skipped, example } = this.account;
    this.logs.endFile();
    this.onPage.clear();
    const holds = [...measures].map(shortName).sort();
    if (entries) holds.push(formatCount(entries, 'log entry', 'log entries'));
    else if (!holds.length) this.scope.note(`It holds no metrics or log entries of ${this.scope.options.queue}.`);
    if (skipped) this.scope.note(`Left out ${formatCount(skipped, 'piece')} of other text, starting with: ${example}`);
    this.files.push({ name: this.scope.file, holds: holds.join(', ') || 'nothing of this queue' });
    this.account = emptyAccount();
  }

  finish(): Telemetry {
    const { scope } = this;
    const minutes = new Map<number, Minute>();
    const minuteAt = (at: number): Minute => minutes.get(at) ?? minutes.set(at, { at }).get(at) ?? { at };
    this.metrics.writeTo(minuteAt);
    this.logs.writeTo(minuteAt);
    const unfinished = [...this.lastPageSeen].filter(([, seen]) => !seen).map(([measure]) => shortName(measure));
    const notes = scope.notes();
    if (unfinished.length)
      notes.push({
        message: `The last page of ${unfinished.join(' and ')} is missing, so series or older points may be too. Repeat the request with pageToken set to the reply's nextPageToken, and add that file.`,
      });
    if (!minutes.size)
      throw new InputError([
        {
          message: `The data has no points, attempt responses or creations for the queue ${scope.options.queue}. Check the queue's name and the period exported.`,
        },
        ...notes,
      ]);
    return {
      minutes: [...minutes.values()].sort((a, b) => a.at - b.at),
      latency: this.logs.latency(),
      platform: scope.platform,
      pagesMissing: unfinished.length > 0,
      files: this.files,
      notes,
    };
  }

  private takePage({ timeSeries, entries, nextPageToken, executionErrors }: Fields): void {
    this.takeEnvelope(timeSeries ?? entries ?? []);
    if (Array.isArray(executionErrors) && executionErrors.length)
      this.scope.note('Monitoring reported executionErrors, so this reply may be incomplete. Fetch it again.');
    for (const measure of this.onPage)
      this.lastPageSeen.set(measure, this.lastPageSeen.get(measure) || !textOf(nextPageToken));
    this.onPage.clear();
  }
}
