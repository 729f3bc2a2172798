/** Cloud Run's documented scaling rules, which we also apply to Cloud Functions and App Engine. */
export const AUTOSCALER = { utilization: 0.6, shortWindow: 60, longWindow: 600, idleLifetime: 900 } as const;

/** How long a request waits for an instance before it is refused. */
export const defaultMaxWait = (startup: number): number => Math.max(10, 3.5 * startup);

export interface InstanceLimits {
  minInstances: number;
  maxInstances: number;
  concurrencyPerInstance: number;
  startup: number;
  /** Instances started per second. Assumed: Google publishes no figure. */
  scaleOut: number;
}

/** The instances that the platform aims for when `load` requests are in flight. */
function instancesFor(limits: InstanceLimits, load: number, utilization: number = AUTOSCALER.utilization): number {
  const needed = Math.ceil(load / (limits.concurrencyPerInstance * utilization) - 1e-6);
  return Math.min(limits.maxInstances, Math.max(limits.minInstances, needed));
}

const SAMPLE_SECONDS = 10;

/** Adds `count` samples of one value to the end of a window, and lets as many old ones go. */
function slide(window: Float64Array, value: number, count: number): void {
  window.copyWithin(0, count).fill(value, Math.max(0, window.length - count));
}

/**
 * A service's instances over time. Call `observe` about once a second, `demand` when a request finds no free slot,
 * and `advance` at `nextReadyAt`.
 */
export class Autoscaler {
  ready: number;
  private starting = 0;
  private readonly startups: { readyAt: number; instances: number }[] = [];
  private nextStartAt = Number.NEGATIVE_INFINITY;
  /** Per sample, newest last: the mean load, and the most instances that it needed. */
  private readonly loads: Float64Array;
  private readonly needs: Float64Array;
  private sampleArea = 0;
  private sampleSeconds = 0;
  private sampleNeed = 0;
  private aim: number;

  /** `load` is what the service carried before the run. */
  constructor(
    public limits: InstanceLimits,
    load: number,
  ) {
    this.aim = this.ready = instancesFor(limits, load);
    this.loads = new Float64Array(AUTOSCALER.longWindow / SAMPLE_SECONDS).fill(load);
    this.needs = new Float64Array(AUTOSCALER.idleLifetime / SAMPLE_SECONDS).fill(this.ready);
  }

  get slots(): number {
    return Math.min(this.ready, this.limits.maxInstances) * this.limits.concurrencyPerInstance;
  }

  get nextReadyAt(): number {
    return this.startups[0]?.readyAt ?? Number.POSITIVE_INFINITY;
  }

  /** Whether it has just the instances that it aims for under a load that holds. */
  settledAt(load: number): boolean {
    return this.starting === 0 && this.ready === this.aim && this.aim === instancesFor(this.limits, load);
  }

  advance(now: number): void {
    while (this.nextReadyAt <= now) {
      const instances = this.startups.shift()?.instances ?? 0;
      this.ready += instances;
      this.starting -= instances;
    }
  }

  /** Starts instances for the `requests` that are running or waiting. This is the only way up from zero. */
  demand(requests: number, now: number, seconds = 1): void {
    const needed = instancesFor(this.limits, requests, 1);
    this.sampleNeed = Math.max(this.sampleNeed, needed);
    this.grow(needed, now, seconds);
  }

  /** Takes the mean number of requests in flight over the `seconds` before `now`. */
  observe(load: number, now: number, seconds: number): void {
    this.sampleArea += load * seconds;
    this.sampleSeconds += seconds;
    if (this.sampleSeconds >= SAMPLE_SECONDS) this.closeSample();
    this.grow(Math.max(this.aim, this.limits.minInstances), now, seconds);
  }

  private closeSample(): void {
    const samples = Math.floor(this.sampleSeconds / SAMPLE_SECONDS);
    const load = this.sampleArea / this.sampleSeconds;
    slide(this.loads, load, samples);
    slide(this.needs, Math.max(this.sampleNeed, instancesFor(this.limits, load, 1)), samples);
    this.aim = instancesFor(
      this.limits,
      Math.max(this.meanLoad(AUTOSCALER.shortWindow), this.meanLoad(AUTOSCALER.longWindow)),
    );
    let kept = this.aim;
    for (let i = this.needs.length - 1; i >= 0 && kept < this.ready; i--) kept = Math.max(kept, this.needs[i] ?? 0);
    this.ready = Math.min(this.ready, this.limits.maxInstances, kept);
    this.sampleArea = this.sampleSeconds = this.sampleNeed = 0;
  }

  private meanLoad(seconds: number): number {
    const count = seconds / SAMPLE_SECONDS;
    let sum = 0;
    for (let i = this.loads.length - count; i < this.loads.length; i++) sum += this.loads[i] ?? 0;
    return sum / count;
  }

  /** Starts are paced at `scaleOut`, with the last `seconds` of that allowance available at once. */
  private grow(wanted: number, now: number, seconds: number): void {
    const { scaleOut, startup, maxInstances } = this.limits;
    const missing = Math.min(wanted, maxInstances) - this.ready - this.starting;
    if (missing <= 0 || now < this.nextStartAt) return;
    const since = Math.max(this.nextStartAt, Math.min(now, now - Math.max(1, seconds) + 1 / scaleOut));
    const instances = Math.min(missing, 1 + Math.floor((now - since) * scaleOut + 1e-6));
    this.nextStartAt = since + instances / scaleOut;
    this.starting += instances;
    this.startups.push({ readyAt: now + startup, instances });
  }
}
