import { sumOf } from '../base/lists.ts';
import { shareSlowerThan } from '../policy/latency.ts';
import { Calls } from './calls.ts';
import { closedSpeed, mayFill } from './chance-wait.ts';
import type { Group } from './group.ts';
import type { FlowLane } from './lane.ts';
import { Offspring } from './offspring.ts';
import type { Target } from './target.ts';
import { SHORTEST_STEP, type TimeStep } from './time-step.ts';

const NEVER = Number.POSITIVE_INFINITY;
/** Stands for the target's own lanes among those who send it requests. */
const OWN_LANES = -1;
/** A target that refuses a third of its requests behaves as one that is always full. */
const FULL_PER_REFUSED = 3;
/** The part by which the line at a target may change in one long step. */
const LINE_CHANGE = 0.25;

/** Shares one target among the lanes and the other targets that send it requests. */
export class TargetTraffic {
  /** Those that are awake. */
  lanes: FlowLane[] = [];
  /** Its place in the order in which targets are played. */
  rank = 0;
  readonly calls: Calls;
  readonly offspring: Offspring;
  /** Requests per second in the last step, by sender: a calling target's index, or OWN_LANES. */
  private readonly senders = new Map<number, number>();
  /** The requests of this step: those that have come, and those that the last step gives reason to expect. */
  private expected = 0;
  private requestRate = 0;
  private requestsBefore = 0;
  private steady = false;
  /** The lanes that rest, and the requests per second that they send. */
  private readonly resting = { lanes: 0, rate: 0 };
  /** Whether this step's requests leave room to spare. */
  private roomy = false;
  /** The requests that waited at the end of the last step, and how fast that number changed. */
  private lineBefore = 0;
  private lineGrowth = 0;
  /** The share of its lanes' requests that start on arrival. */
  private share = 1;
  /** The mean of its senders' own. */
  private peakedness = 1;

  constructor(
    readonly index: number,
    readonly target: Target,
    private readonly traffics: TargetTraffic[],
    groups: Group[],
    private readonly step: TimeStep,
  ) {
    this.calls = new Calls(this, traffics);
    this.offspring = new Offspring(this, traffics, groups, step);
  }

  open(): void {
    this.calls.open();
    this.target.open();
    this.expected = this.requestRate * this.step.seconds;
    this.followRetrials();
    this.offspring.open();
  }

  /** Lets its lanes work out what they could send. */
  prepare(): void {
    const { target } = this;
    target.serveWaiting();
    for (const lane of this.lanes) lane.prepare(target);
  }

  /** Call after `prepare`. Returns whether some lanes rest that would now feel the others. */
  disturbsRest(): boolean {
    const { target, resting } = this;
    const requests = this.offered(1) + this.othersThan() + resting.rate * this.step.seconds;
    this.roomy = target.waiting.count === 0 && target.slots.hasRoomToSpare(requests);
    return !this.roomy && resting.lanes > 0;
  }

  /** Whether it treated a lane's requests in the last step as it would any others, and as if they came alone. */
  indifferentTo({ settings }: FlowLane): boolean {
    const { target } = this;
    const { calls, enqueues, poisonRate } = target.settings;
    if (!this.roomy || calls.length > 0 || enqueues.length > 0 || poisonRate > 0) return false;
    return target.timeoutsWithin(settings.dispatchDeadline).timedOut === target.timeoutsWithin(NEVER).timedOut;
  }

  /** Lets a lane rest, and goes on taking `rate` requests a second for it. */
  excuse(lane: FlowLane, rate: number): void {
    this.lanes.splice(this.lanes.indexOf(lane), 1);
    this.resting.lanes++;
    this.resting.rate += rate;
  }

  recall(lane: FlowLane, rate: number): void {
    const { resting } = this;
    this.lanes.push(lane);
    resting.rate = --resting.lanes > 0 ? Math.max(0, resting.rate - rate) : 0;
  }

  play(): void {
    const { target, lanes, resting } = this;
    const others = this.othersThan();
    if (target.slots.waits) this.followChanceWaits(others);
    const share = this.startingShare(others);
    this.share = share;
    const offered = this.offered(share);
    const starting = share * offered;
    target.odds.refusalRun = target.slots.refusalRun(offered + others, share);
    this.calls.foresee(starting);
    const leeway = starting > 0 ? Math.max(1, target.slots.room / (starting + share * others)) : NEVER;
    const before = target.meter.requests;
    for (const lane of lanes) {
      lane.send(target, this.shareOf(lane, share), target.slots.waits && share < 1 ? 1 : leeway);
      lane.dispatch.report();
    }
    if (resting.rate > 0) target.receiveCalls(resting.rate * this.step.seconds, 1, 0);
    this.noteRequests(OWN_LANES, target.meter.requests - before);
    this.calls.make();
    this.offspring.create();
  }

  close(): void {
    const { target } = this;
    target.close();
    this.lineGrowth = Math.abs(target.waiting.count - this.lineBefore) / this.step.seconds;
    this.lineBefore = target.waiting.count;
    const rate = (target.meter.requests - this.requestsBefore) / this.step.seconds;
    this.steady = Math.abs(rate - this.requestRate) <= 0.05 * rate;
    this.requestRate = rate;
    this.requestsBefore = target.meter.requests;
  }

  /** The longest step that follows its waiting requests. A line may be stepped over only while it is steady and harmless. */
  get waitingSeconds(): number {
    const { waiting, slots, callWait, handler } = this.target;
    if (waiting.count === 0) return NEVER;
    const wait = slots.waitBehind(waiting.count, callWait) * (1 + 2 * LINE_CHANGE);
    if (wait >= slots.maxWait) return 0;
    for (const { settings } of this.lanes)
      if (shareSlowerThan(handler.settings.latency, settings.dispatchDeadline - wait - callWait) > 1e-4) return 0;
    return (LINE_CHANGE * waiting.count) / this.lineGrowth;
  }

  /** The longest step that follows its feedback: a call's wait slows its caller, and a cycle feeds itself. */
  get feedbackSeconds(): number {
    const turn = (this.target.handler.running.mean + this.target.callWait) / 2;
    const ofCalls = this.calls.waiting ? Math.max(turn, SHORTEST_STEP) : NEVER;
    return Math.min(ofCalls, this.offspring.cycleSeconds(turn, this.steady));
  }

  /** Below capacity, requests still wait for a worker by chance, and hold their queue's slots while they do. */
  private followChanceWaits(others: number): void {
    const { target, lanes, step } = this;
    const { handler, chanceWait, slots } = target;
    const hold = handler.running.mean + target.callWait;
    const workers = slots.fullSize;
    const rate = (this.offered(1) + others) / step.seconds;
    if (target.waiting.count > 0 || !mayFill(workers, rate * hold, 1)) {
      chanceWait.clear();
      return;
    }
    const dispersion = this.dispersion(hold);
    const peakedness = slots.peakedness(dispersion);
    let bound = 0;
    let open = (others / step.seconds) * hold;
    let most = others > 0 ? NEVER : 0;
    for (const lane of lanes) {
      if (lane.slotBound) bound += lane.slots;
      else open += lane.trend.dispatched * hold;
      most += lane.slots;
    }
    if (most <= workers || bound > 0) chanceWait.clear();
    else chanceWait.atSlots(workers, rate, hold, peakedness, (dispersion + handler.variability) / 2, step.seconds);
    if (most <= workers) return;
    for (const lane of lanes) {
      if (lane.slots >= 2 * workers) continue;
      const held = lane.slotBound ? bound : bound + lane.slots;
      const rest = lane.slotBound ? open : open - lane.trend.dispatched * hold;
      const speed = closedSpeed(workers, held, rest, peakedness);
      // Where the mean load alone slows it as much, the waiting room shows that.
      if (speed < 0.99 * Math.min(1, (workers - rest) / held)) lane.slowTo(speed);
    }
  }

  /** Katz's rule: refusals fall on senders by their peakedness, and more evenly the more there are. */
  private shareOf(lane: FlowLane, share: number): number {
    if (share === 1 || this.lanes.length === 1 || this.target.slots.waits) return share;
    return Math.max(0, 1 - ((1 - share) * (1 + (lane.peakedness - 1) * share)) / (1 + (this.peakedness - 1) * share));
  }

  /** Call at the start of a step. Its senders are its own lanes, and those of the targets that call it. */
  private followRetrials(): void {
    const { slots } = this.target;
    const { size, holdSeconds, retrials } = slots;
    if (slots.waits || size === NEVER || !mayFill(size, this.requestRate * holdSeconds, 1)) {
      retrials.clear();
      return;
    }
    const senders = [{ lanes: this.lanes, each: 1, latency: 0 }];
    for (const index of this.senders.keys()) {
      if (index === OWN_LANES) continue;
      const { lanes, target } = this.traffics[index]!;
      const each = sumOf(target.settings.calls, (call) => (call.target === this.index ? call.perRequest : 0));
      senders.push({ lanes, each, latency: target.handler.running.mean });
    }
    const rate = sumOf(senders, ({ lanes, each }) => each * sumOf(lanes, (lane) => lane.freshRate));
    retrials.follow(size, rate, holdSeconds, this.peakedness, this.step.seconds);
    for (const { lanes, each, latency } of senders) {
      for (const { backlogged, freshRate, settings } of lanes)
        if (!backlogged && freshRate > 0) retrials.add((each * freshRate) / rate, settings.retryConfig, latency);
    }
  }

  private offered(share: number): number {
    let requests = 0;
    for (const lane of this.lanes) requests += lane.offer(this.shareOf(lane, share), this.target.slots.waits);
    return requests;
  }

  /** Refusals bring retries and waiting takes slots, so the share that starts and the requests sent fix each other. */
  private startingShare(others: number): number {
    const { slots } = this.target;
    if (slots.size === NEVER) return 1;
    const all = this.offered(1);
    if (all === 0 && slots.room > 0) return 1;
    const fits = this.fitsAlways(others);
    // Rounding must not start the refusals that would then keep themselves going.
    if (fits && all <= slots.room + 1e-6) return 1;
    const dispersion = fits ? -1 : this.dispersion(slots.holdSeconds);
    const shareIf = (share: number): number => slots.startingShare(this.offered(share) + others, dispersion);
    let guess = slots.startingShare(all + others, dispersion);
    if (guess > 1 - 1e-9) return 1;
    if (this.offered(guess) === all) return guess;
    let [low, high] = [0, 1];
    let [lastGuess, lastGap] = [1, guess - 1];
    for (let round = 0; round < 24; round++) {
      const gap = shareIf(guess) - guess;
      if (Math.abs(gap) < 1e-5) return guess + Math.min(0, gap);
      if (gap > 0) low = guess;
      else high = guess;
      const secant = guess - (gap * (guess - lastGuess)) / (gap - lastGap);
      [lastGuess, lastGap] = [guess, gap];
      guess = secant > low && secant < high ? secant : (low + high) / 2;
    }
    return low;
  }

  /** Chance cannot fill a target whose lanes together have no more slots than it has, or no more tokens than its quota. */
  private fitsAlways(others: number): boolean {
    const { target } = this;
    const { capacity } = target.settings;
    if ((capacity.kind !== 'concurrency' && capacity.kind !== 'quota') || others > 0) return false;
    return (
      this.mostOf((lane) => (capacity.kind === 'quota' ? lane.mostIn(capacity.per) : lane.slots)) <= target.slots.size
    );
  }

  /** Sums a bound over the lanes that have something to send. */
  mostOf(bound: (lane: FlowLane) => number): number {
    let most = 0;
    for (const lane of this.lanes) if (lane.offer(1, false) > 0) most += bound(lane);
    return most;
  }

  /** The variance over the mean of the number of requests that arrive in `seconds`. Calls count as Poisson. */
  private dispersion(seconds: number): number {
    const { handler, slots } = this.target;
    const own = seconds === slots.holdSeconds;
    let requests = this.othersThan();
    let variance = requests;
    let peaks = requests;
    for (const lane of this.lanes) {
      const offer = lane.offer(1, false);
      requests += offer;
      if (offer === 0) continue;
      const dispersion = lane.dispersion(handler, seconds);
      variance += offer * dispersion;
      if (own) lane.peakedness = Math.min(1, slots.peakedness(dispersion));
      peaks += offer * lane.peakedness;
    }
    if (own) this.peakedness = requests > 0 ? peaks / requests : 1;
    return requests > 0 ? variance / requests : 1;
  }

  /** The same for the requests that start. In a full target they start as others end. */
  startDispersion(seconds: number): number {
    const { handler, waiting } = this.target;
    const arrivals = this.dispersion(seconds);
    const full = waiting.count > 0 ? 1 : Math.min(1, FULL_PER_REFUSED * (1 - this.share));
    return arrivals + (handler.scatter - arrivals) * full;
  }

  /** The same for those that end: a latency that varies scatters them, but only over spans shorter than itself. */
  endDispersion(seconds: number): number {
    const { scatter, running } = this.target.handler;
    const starts = this.startDispersion(seconds);
    return starts + ((1 - starts) * scatter * running.mean) / (scatter * running.mean + seconds);
  }

  /** The requests of this step that come from other senders than one. */
  othersThan(sender = OWN_LANES): number {
    if (this.senders.size === 0) return 0;
    const others = this.expected - (this.senders.get(sender) ?? 0) * this.step.seconds;
    return others > this.expected * 1e-9 ? others : 0;
  }

  noteRequests(sender: number, requests: number): void {
    if (sender === OWN_LANES && this.senders.size === 0) return;
    this.expected = this.othersThan(sender) + requests;
    this.senders.set(sender, requests / this.step.seconds);
  }
}
