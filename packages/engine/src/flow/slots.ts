import type { Capacity, TargetModel } from '../model/model.ts';
import { Autoscaler } from '../policy/autoscaler.ts';
import { TOO_MANY_REQUESTS } from '../policy/status.ts';
import type { TargetMeter } from '../record/meters.ts';
import { mayFill } from './chance-wait.ts';
import { Departures } from './departures.ts';
import type { Handler } from './handler.ts';
import { admittedShare } from './loss.ts';
import { Retrials } from './retrials.ts';
import { ServiceTime } from './service-time.ts';
import { SHORTEST_STEP, type TimeStep } from './time-step.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;
/** A longest wait under this share of the latency saves next to no request, so it counts as none. */
const NO_WAIT = 0.05;

/** A target's capacity. A rolling quota is a set of slots too, each kept for the length of the window. */
export class Slots {
  readonly running = new Departures();
  readonly retrials = new Retrials();
  /** Whether a request that finds no slot waits for one. */
  waits = false;
  size = UNLIMITED;
  /** How many more requests can start in this step. */
  room = UNLIMITED;
  private capacity: Capacity = { kind: 'unlimited' };
  private handler!: Handler;
  private autoscaler: Autoscaler | undefined;
  private readonly counted = new Departures();
  private window: ServiceTime | undefined;
  private lockstep = 1;
  /** The slots that earlier steps' requests keep to the end of this one, and that each new request takes. */
  private held = 0;
  private each = 0;
  /** Slots filled per second in the last step. */
  private filling = 0;
  private takenBefore = 0;

  constructor(
    { before }: TargetModel,
    handler: Handler,
    private readonly meter: TargetMeter,
    private readonly step: TimeStep,
  ) {
    this.configure(handler, before.busy);
  }

  private get taken(): number {
    return this.window ? this.counted.held : this.running.held;
  }

  /** The seconds that a refusal asks the caller to wait. */
  get retryAfter(): number {
    const { capacity, step } = this;
    if (capacity.kind !== 'quota' || !capacity.retryAfter) return 0;
    return Math.max(0, Math.min(capacity.per, this.counted.firstEnd - (step.from + step.to) / 2));
  }

  /** How many more requests a second its free slots would take. */
  get spareRate(): number {
    return Math.max(0, this.size - this.taken) / this.holdSeconds;
  }

  /** How long a request keeps its slot. */
  get holdSeconds(): number {
    return (this.window ?? this.handler.running).mean;
  }

  /** The slots that it has once chance has filled them, since a request that waits starts an instance. */
  get fullSize(): number {
    const { capacity } = this;
    return capacity.kind === 'autoscaled' ? capacity.maxInstances * capacity.concurrencyPerInstance : this.size;
  }

  /** Whether their number stays as it is while the load does. */
  get settled(): boolean {
    return this.autoscaler?.settledAt(this.running.held) ?? true;
  }

  get refusalStatus(): number {
    return this.capacity.kind === 'autoscaled' ? this.capacity.overflowStatus : TOO_MANY_REQUESTS;
  }

  get maxWait(): number {
    return this.capacity.kind === 'autoscaled' ? this.capacity.maxWait : UNLIMITED;
  }

  configure(handler: Handler, load = this.running.held): void {
    const { capacity } = handler.settings;
    this.handler = handler;
    this.capacity = capacity;
    this.waits =
      capacity.kind === 'pool' || (capacity.kind === 'autoscaled' && capacity.maxWait > NO_WAIT * handler.running.mean);
    this.window =
      capacity.kind === 'quota'
        ? new ServiceTime({ kind: 'constant', value: capacity.per }, UNLIMITED, 'cutOff')
        : undefined;
    this.lockstep = this.window ? 1 : handler.lockstep;
    if (capacity.kind === 'autoscaled') {
      this.autoscaler ??= new Autoscaler(capacity, load);
      this.autoscaler.limits = capacity;
      return;
    }
    this.autoscaler = undefined;
    this.meter.instances.set(0, this.step.to);
    if (capacity.kind === 'unlimited') this.size = UNLIMITED;
    else if (capacity.kind === 'quota') this.size = capacity.requests;
    else this.size = capacity.kind === 'pool' ? capacity.workers : capacity.limit;
  }

  open(callWait: number): void {
    const { step, autoscaler, handler } = this;
    if (autoscaler) {
      autoscaler.advance((step.from + step.to) / 2);
      this.size = autoscaler.slots;
      this.meter.instances.set(autoscaler.ready, step.from);
    }
    this.takenBefore = this.taken;
    this.running.advance(step.to);
    this.counted.advance(step.to);
    this.running.ended = this.counted.ended = 0;
    this.room = UNLIMITED;
    if (this.size === UNLIMITED) return;
    const wait = Math.min(callWait, handler.settings.timeout);
    const seconds = Math.min(step.seconds, handler.settings.timeout);
    this.held = this.taken;
    this.each =
      (this.window ? this.window.area(step.seconds) : wait + handler.running.area(seconds - wait)) / step.seconds;
    this.room = Math.max(0, this.size - this.held) / this.each;
  }

  /** The share of a step's `requests` that start on arrival. `dispersion` is their variance over their mean. */
  startingShare(requests: number, dispersion: number): number {
    if (this.size === UNLIMITED || requests <= 0) return 1;
    if (this.waits) return Math.min(1, this.room / requests);
    const wanted = requests * this.each;
    // Within an instant no latency has scattered a burst, so only the slots that were taken before it add chance.
    const sudden = dispersion >= 0 && this.step.seconds < SHORTEST_STEP;
    const peakedness = sudden ? (this.held + wanted * dispersion) / (this.held + wanted) : this.peakedness(dispersion);
    const fresh = dispersion < 0 ? 1 : 1 / (1 + this.retrials.extra);
    return fresh * admittedShare(this.size, this.held, fresh * wanted, peakedness);
  }

  /** Whether a step's `requests` all start at once, and would even if chance had twice the play that it has in Poisson arrivals. */
  hasRoomToSpare(requests: number): boolean {
    if (this.size === UNLIMITED) return true;
    return (
      requests < this.room && !mayFill(this.waits ? this.fullSize : this.size, this.held + requests * this.each, 2)
    );
  }

  /** The variance over the mean of the slots that requests would take. A dispersion under 0 stands for none at all. */
  peakedness(dispersion: number): number {
    return dispersion < 0 ? 0 : 1 + (dispersion - 1) * this.lockstep;
  }

  /** The mean length of a run of refusals, from Riordan's variance of an overflow. */
  refusalRun(requests: number, share: number): number {
    // What a burst loses in its instant is no matter of chance.
    if (share >= 1 || this.waits || this.step.seconds < SHORTEST_STEP) return 1;
    const load = (requests / this.step.seconds) * this.holdSeconds;
    const lost = load * (1 - share);
    return Math.max(1, 1 - lost + load / Math.max(1, this.size + 1 - load + lost));
  }

  /** The wait of a request that arrives behind `waiting` others. */
  waitBehind(waiting: number, callWait: number): number {
    if (waiting <= 0) return 0;
    const { capacity } = this;
    if (this.size === 0) return capacity.kind === 'autoscaled' ? Math.min(capacity.maxWait, capacity.startup) : 0;
    return Math.min(this.maxWait, (waiting * (this.handler.running.mean + callWait)) / this.size);
  }

  /** Gives slots to the requests that started in this step, and lets the autoscaler see the load. */
  close(started: number, callWait: number, waiting: number, lacking: boolean): void {
    const { step, handler, autoscaler, running } = this;
    const { timeout } = handler.settings;
    // The handler's timeout also covers its wait for calls.
    const service =
      callWait > 0 && callWait + handler.running.longest > timeout
        ? new ServiceTime(handler.settings.latency, timeout - callWait, 'cutOff')
        : handler.running;
    const wait = Math.min(callWait, timeout);
    running.add(started, 0, step.from + wait, step.to + wait, service, step.to);
    if (this.window) this.counted.add(started, 0, step.from, step.to, this.window, step.to);
    this.filling = (this.taken - this.takenBefore) / step.seconds;
    this.meter.busy.set(running.held, step.from);
    this.meter.waiting.set(waiting, step.from);
    autoscaler?.observe(running.held + waiting, step.to, step.seconds);
    if (lacking) autoscaler?.demand(running.held + waiting + 1, step.to, step.seconds);
  }

  /** When the slots next call for a short step: as they fill up, free up in a wave, or grow in number. */
  horizon(now: number): number {
    if (this.size === UNLIMITED) return UNLIMITED;
    const free = this.size - this.taken;
    const fullAt = this.filling > 1e-6 * this.size ? now + free / this.filling / 2 : UNLIMITED;
    const edge = free < 0.05 * this.size ? (this.window ? this.counted : this.running).nextEdge(now) : UNLIMITED;
    return Math.min(fullAt, edge, this.autoscaler?.nextReadyAt ?? UNLIMITED);
  }
}
