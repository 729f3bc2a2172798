import { DEPTH_METRIC_CAP } from '../formulas/index.ts';
import { failuresOf, type Reading, type Subject } from './reading.ts';
import { type Logged, MINUTE, type Minute, sum, type Telemetry } from './telemetry.ts';
import { THRESHOLDS } from './thresholds.ts';

/** How `api/request_count`, `queue/task_attempt_count` and the log can stand in for one another. */
export interface Sources {
  attempts: 'metric' | 'log' | undefined;
  created: 'metric' | 'log' | 'depth';
  /** Google's own filter keeps failures only, and then the log says nothing of rates or shares. */
  failuresOnly: boolean;
}

/** The variation of one attempt's latency, relative to the mean, where the log is too thin to tell. */
const ASSUMED_SPREAD = 1;

const responses = (logged: Logged | undefined): number => sum(Object.values(logged?.responses ?? {}));

export const belowCap = (depth: number | undefined): number | undefined =>
  depth !== undefined && depth < DEPTH_METRIC_CAP ? depth : undefined;

export function sourcesOf({ minutes }: Telemetry, { samplingRatio }: Subject): Sources {
  const any = (has: (minute: Minute) => unknown): boolean => minutes.some(has);
  const anyOk = any(({ logged }) => logged?.responses.OK);
  const fromLog = anyOk ? 'log' : undefined;
  const loggedCreations = samplingRatio && any(({ logged }) => logged?.created) ? 'log' : 'depth';
  return {
    attempts: any(({ attempts }) => attempts) ? 'metric' : fromLog,
    created: any(({ created }) => created !== undefined) ? 'metric' : loggedCreations,
    failuresOnly: !anyOk && any(({ logged }) => responses(logged)),
  };
}

/** Turns telemetry into a reading a minute. A missing point stays unknown unless other data shows that it was 0. */
class MinuteReader {
  private readonly rows: Minute[];
  private readonly sources: Sources;
  private readonly spread: number;
  private readonly firstLogged: number;
  private readonly lastLogged: number;
  private readonly lastCreated: number;

  constructor(
    telemetry: Telemetry,
    private readonly subject: Subject,
  ) {
    const { minutes, latency } = telemetry;
    const start = minutes[0]?.at ?? 0;
    const byTime = new Map(minutes.map((minute) => [minute.at, minute]));
    const length = ((minutes.at(-1)?.at ?? 0) - start) / MINUTE + 1;
    this.rows = Array.from({ length }, (_, i) => byTime.get(start + i * MINUTE) ?? { at: start + i * MINUTE });
    this.sources = sourcesOf(telemetry, subject);
    this.firstLogged = this.rows.findIndex(({ logged }) => logged);
    this.lastLogged = this.rows.findLastIndex(({ logged }) => logged);
    this.lastCreated = this.rows.findLastIndex(({ created }) => created !== undefined);
    const enough = sum(minutes.map(({ logged }) => logged?.responses.OK ?? 0)) >= 10;
    this.spread = enough && latency?.p50 ? Math.min(2, (latency.p95 / latency.p50 - 1) / 2.5) : ASSUMED_SPREAD;
  }

  read(): Reading[] {
    return this.rows.map((row, i) => {
      const attempts = this.sources.attempts === 'log' ? row.logged?.responses : row.attempts;
      const failures = attempts && failuresOf(attempts, this.subject.platform);
      const dispatched = this.dispatched(i);
      return {
        ...dispatched,
        ...this.latency(i, failures?.share),
        createRate: this.created(i, dispatched.dispatchRate, failures?.share),
        depth: row.depth,
        delay: row.delay ?? (this.sources.failuresOnly ? undefined : row.logged?.delay),
        failures,
      };
    });
  }

  /** Entries a second in the log; undefined in its first and last minute, which it may cover only in part. */
  private scaled(i: number, entries: number): number | undefined {
    const { samplingRatio } = this.subject;
    return samplingRatio && i > this.firstLogged && i < this.lastLogged ? entries / samplingRatio / MINUTE : undefined;
  }

  private growth(i: number): number | undefined {
    const [before, after] = [belowCap(this.rows[i - 1]?.depth), belowCap(this.rows[i]?.depth)];
    return before === undefined || after === undefined ? undefined : (after - before) / MINUTE;
  }

  private dispatched(i: number): Pick<Reading, 'dispatchRate' | 'rateNoise'> {
    const { attempts, logged, created } = this.rows[i] ?? {};
    if (attempts) return { dispatchRate: sum(Object.values(attempts)) };
    if (this.sources.attempts === 'log') {
      const entries = responses(logged);
      const unsampled = 1 - (this.subject.samplingRatio ?? 0);
      return { dispatchRate: this.scaled(i, entries), rateNoise: Math.sqrt(unsampled / Math.max(1, entries)) };
    }
    // Monitoring may write no point for a minute without attempts. The depth tells such a minute from a gap.
    const growth = this.growth(i);
    const nothingLeft = growth !== undefined && Math.abs(growth - (created ?? 0)) <= 0.05 * (created ?? 0);
    const idle = created ? nothingLeft : nothingLeft || (i === 0 && this.rows[0]?.depth === 0);
    return {
      dispatchRate: this.sources.attempts && idle && !responses(logged) && !this.rows[i]?.delay ? 0 : undefined,
    };
  }

  private created(i: number, dispatchRate: number | undefined, failedShare = 0): number | undefined {
    const { created, logged } = this.rows[i] ?? {};
    if (created !== undefined) return created;
    if (this.sources.created === 'log') return this.scaled(i, logged?.created ?? 0);
    const growth = this.growth(i);
    if (growth !== undefined && dispatchRate !== undefined)
      return Math.max(0, growth + dispatchRate * (1 - failedShare));
    // The metric shows up to four minutes late, so only a longer silence means that creation has stopped.
    return this.sources.created === 'metric' && i > this.lastCreated + 4 ? 0 : undefined;
  }

  /** The mean over the nearest log entries. Successes and failures are weighed by the metric, as logs may be filtered. */
  private latency(i: number, failedShare: number | undefined): Pick<Reading, 'latency' | 'latencyNoise'> {
    const pool = { ok: 0, failed: 0, okSeconds: 0, failedSeconds: 0 };
    const wanted = Math.max(5, THRESHOLDS.latencySamples * (2 * this.spread) ** 2);
    for (let reach = 0; reach <= THRESHOLDS.poolMinutes && pool.ok + pool.failed < wanted; reach++) {
      for (const at of reach ? [i - reach, i + reach] : [i]) {
        const logged = this.rows[at]?.logged;
        if (!logged) continue;
        const ok = logged.responses.OK ?? 0;
        pool.ok += ok;
        pool.failed += responses(logged) - ok;
        pool.okSeconds += logged.okSeconds;
        pool.failedSeconds += logged.failedSeconds;
      }
    }
    const entries = pool.ok + pool.failed;
    const share = failedShare ?? (pool.ok ? pool.failed / entries : 0);
    if (!entries || (!pool.ok && share < THRESHOLDS.outage)) return {};
    const okMean = pool.ok ? pool.okSeconds / pool.ok : pool.failedSeconds / pool.failed;
    const failedMean = pool.failed ? pool.failedSeconds / pool.failed : okMean;
    const latency = (1 - share) * okMean + share * failedMean;
    return latency > 0 ? { latency, latencyNoise: this.spread / Math.sqrt(entries) } : {};
  }
}

/** One reading for each minute from the first with data to the last. */
export const readingsOf = (telemetry: Telemetry, subject: Subject): Reading[] =>
  new MinuteReader(telemetry, subject).read();
