import { Random } from '../base/random.ts';
import type { Model, TargetChange } from '../model/model.ts';
import { TIMED_OUT, TOO_MANY_REQUESTS } from '../policy/status.ts';
import type { TargetMeter } from '../record/meters.ts';
import { Caller, RequestTable } from './request-table.ts';
import { Admission, Station } from './station.ts';
import { Timer, type Timers } from './timers.ts';

const OK = 200;
const SETTLED = -1;
/** Keeps the targets' random streams apart from the sources'. */
const FIRST_STREAM = 1_000_000;

/** What the targets need of the queues. Neither is called from within `send`. */
export interface Callers {
  answer(queue: number, task: number, station: Station, status: number, now: number): void;
  create(group: number, tasks: number, now: number): void;
}

/** Follows each request through the modelled targets: waiting, calls, the handler's run and every timeout. */
export class Targets {
  readonly stations: Station[];
  private readonly requests = new RequestTable();

  constructor(
    model: Model,
    meters: TargetMeter[],
    private readonly timers: Timers,
    private readonly callers: Callers,
  ) {
    this.stations = model.targets.map(
      (target, i) => new Station(i, target, meters[i]!, new Random(model.seed, FIRST_STREAM + i)),
    );
  }

  get entries(): number {
    return this.stations.reduce((sum, station) => sum + station.entries, this.requests.size);
  }

  /** Delivers an attempt. Returns false when it is refused at once, with 429; any other answer comes later. */
  send(station: Station, queue: number, task: number, poison: boolean, deadline: number, now: number): boolean {
    const admission = this.arrive(station, now);
    if (admission === Admission.refuse) return false;
    const request = this.requests.add(station.index, queue, task, poison ? station.settings.errorStatus : 0);
    const takes = admission === Admission.start ? this.start(station, request, now) : this.wait(station, request, now);
    if (takes > deadline) this.setTimer(now + deadline, Timer.requestDeadline, request);
    return true;
  }

  /** The handler has finished, or was stopped by its own timeout. */
  end(request: number, now: number): void {
    const { requests } = this;
    const station = this.stations[requests.station[request]!]!;
    const completes = requests.completes[request] === 1;
    const timedOut = requests.caller[request] === Caller.gone || requests.status[request] === TIMED_OUT;
    station.meter.busy.add(-1, now);
    if (station.waiting.length > 0) this.serve(station, now);
    if (completes && timedOut) station.meter.duplicates++;
    this.answer(request, station, requests.status[request]!, now);
    requests.release(request);
    if (completes && station.settings.enqueues.length > 0) this.enqueue(station, timedOut, now);
  }

  /** The queue stops waiting. The request keeps its place, and the handler finishes its work. */
  deadline(request: number, now: number): void {
    this.answer(request, this.stations[this.requests.station[request]!]!, TIMED_OUT, now);
    this.requests.release(request);
  }

  /** The timeout of a handler that may still be waiting for its calls. */
  timeout(request: number, now: number): void {
    const { requests } = this;
    if (requests.callsWaiting[request] !== SETTLED) this.settle(request, TIMED_OUT, false, now, now);
    requests.release(request);
  }

  /** An instance has started, or a request has waited as long as it may. */
  wake(index: number, now: number): void {
    const station = this.stations[index]!;
    if (station.timerAt <= now) station.timerAt = Number.POSITIVE_INFINITY;
    this.review(station, now);
  }

  update({ target, settings, at }: TargetChange): void {
    this.stations[target]!.update(settings, at);
    this.review(this.stations[target]!, at);
  }

  tick(now: number, seconds: number): void {
    for (const station of this.stations) {
      station.observe(now, seconds);
      if (station.settings.capacity.kind === 'autoscaled') this.review(station, now);
    }
  }

  private arrive(station: Station, now: number): Admission {
    const admission = station.admit(now);
    station.meter.requests++;
    if (admission === Admission.refuse) station.meter.rejected++;
    return admission;
  }

  /** Returns how long the answer takes: Infinity, since that is not yet known. */
  private wait(station: Station, request: number, now: number): number {
    station.waiting.push(now, request, 1);
    station.meter.waiting.add(1, now);
    this.arm(station);
    return Number.POSITIVE_INFINITY;
  }

  /** Gives a request its slot. Returns how long the answer takes, or Infinity while a call of its own waits. */
  private start(station: Station, request: number, now: number): number {
    const { requests } = this;
    const { calls, timeout } = station.settings;
    station.meter.busy.add(1, now);
    requests.startedAt[request] = now;
    if (calls.length > 0 && !this.call(station, request, now)) {
      if (timeout < Number.POSITIVE_INFINITY) this.setTimer(now + timeout, Timer.requestTimeout, request);
      return Number.POSITIVE_INFINITY;
    }
    return this.run(station, request, now);
  }

  /** Makes a handler's calls. Returns whether each has started or been refused. */
  private call(station: Station, request: number, now: number): boolean {
    const { requests } = this;
    // Counting one more until all are made keeps the first call that starts from running the handler.
    requests.callsWaiting[request] = 1;
    for (const { target, perRequest, failStatus } of station.settings.calls) {
      const callee = this.stations[target]!;
      for (let left = station.random.round(perRequest); left > 0; left--) {
        const admission = this.arrive(callee, now);
        if (admission === Admission.refuse) {
          requests.status[request] ||= failStatus;
          continue;
        }
        const call = requests.add(target, Caller.handler, request, 0);
        requests.failStatus[call] = failStatus;
        requests.callsWaiting[request]!++;
        requests.hold(request);
        if (admission === Admission.start) this.start(callee, call, now);
        else this.wait(callee, call, now);
      }
    }
    return --requests.callsWaiting[request]! === 0;
  }

  /** Draws the handler's latency and outcome. Returns how long it runs from now. */
  private run(station: Station, request: number, now: number): number {
    const { errorRate, errorStatus, timeout } = station.settings;
    const latency = station.drawLatency();
    const allowed = timeout - (now - this.requests.startedAt[request]!);
    const doomed = this.requests.status[request]!;
    if (latency > allowed) {
      this.settle(request, TIMED_OUT, false, now + Math.max(0, allowed), now);
      return allowed;
    }
    const status = doomed || (errorRate > 0 && station.random.uniform() < errorRate ? errorStatus : OK);
    this.settle(request, status, !doomed && (status === OK || status === TIMED_OUT), now + latency, now);
    return latency;
  }

  private settle(request: number, status: number, completes: boolean, endsAt: number, now: number): void {
    const { requests } = this;
    requests.status[request] = status;
    requests.completes[request] = +completes;
    requests.callsWaiting[request] = SETTLED;
    this.timers.set(endsAt, Timer.requestEnds, request);
    if (requests.caller[request] === Caller.handler) this.reportCall(request, status === OK, now);
  }

  /** A call has started or has been refused, which is all that its parent waits for. */
  private reportCall(call: number, succeeds: boolean, now: number): void {
    const { requests } = this;
    const parent = requests.parent[call]!;
    if (requests.callsWaiting[parent] !== SETTLED) {
      if (!succeeds) requests.status[parent] ||= requests.failStatus[call]!;
      if (--requests.callsWaiting[parent]! === 0) this.run(this.stations[requests.station[parent]!]!, parent, now);
    }
    requests.release(parent);
  }

  private answer(request: number, station: Station, status: number, now: number): void {
    const { requests } = this;
    const queue = requests.caller[request]!;
    if (queue < 0) return;
    requests.caller[request] = Caller.gone;
    this.callers.answer(queue, requests.parent[request]!, station, status, now);
  }

  private enqueue(station: Station, repeated: boolean, now: number): void {
    for (const { queue, perTask, named } of station.settings.enqueues) {
      if (!(named && repeated)) this.callers.create(queue, station.random.round(perTask), now);
    }
  }

  private takeWaiting(station: Station, now: number): number {
    const request = station.waiting.firstItem;
    station.waiting.shift();
    station.meter.waiting.add(-1, now);
    return request;
  }

  private serve(station: Station, now: number): void {
    while (station.waiting.length > 0 && station.hasFreeSlot) this.start(station, this.takeWaiting(station, now), now);
  }

  private review(station: Station, now: number): void {
    const { capacity } = station.settings;
    station.advance(now);
    this.serve(station, now);
    while (station.expiresAt <= now) {
      const request = this.takeWaiting(station, now);
      station.meter.rejected++;
      if (this.requests.caller[request] === Caller.handler) this.reportCall(request, false, now);
      else
        this.answer(
          request,
          station,
          capacity.kind === 'autoscaled' ? capacity.overflowStatus : TOO_MANY_REQUESTS,
          now,
        );
      this.requests.release(request);
    }
    this.arm(station);
  }

  private arm(station: Station): void {
    const { wakeAt } = station;
    if (wakeAt >= station.timerAt) return;
    station.timerAt = wakeAt;
    this.timers.set(wakeAt, Timer.targetWaits, station.index);
  }

  private setTimer(at: number, timer: Timer, request: number): void {
    this.requests.hold(request);
    this.timers.set(at, timer, request);
  }
}
