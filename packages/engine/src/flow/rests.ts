import type { QueueRecorder } from '../record/queue-recorder.ts';
import type { Feed } from './feed.ts';
import type { Group } from './group.ts';
import type { FlowLane } from './lane.ts';
import type { Stride } from './pace.ts';
import type { TargetTraffic } from './target-traffic.ts';
import type { TimeStep } from './time-step.ts';

/** A rest costs a step or two of its own, so a shorter one saves nothing. */
const SHORTEST_REST = 30;

/** A queue entry, and all that it takes to play it. */
export interface Player {
  group: Group;
  feeds: Feed[];
  recorder: QueueRecorder;
  /** Its one lane, if it may rest. */
  sleeper: FlowLane | undefined;
}

interface Rest {
  player: Player;
  lane: FlowLane;
  from: number;
  until: number;
  /** Attempts per second, which its target goes on being sent. */
  rate: number;
}

/** Those that take part in the island's steps. */
class Awake {
  readonly lanes: FlowLane[] = [];
  readonly recorders: QueueRecorder[] = [];

  constructor(readonly players: Player[]) {
    for (const { group, recorder } of players) {
      this.lanes.push(...group.lanes);
      this.recorders.push(recorder);
    }
  }
}

/**
 * Among many queues one is always changing, and steps stay short. A queue whose rates hold, on a target with room to
 * spare, feels none of that. So it sits those steps out, and plays the time that it missed in long steps of its own.
 */
export class Rests {
  awake: Awake;
  /** The soonest end of a rest. */
  wakeAt = Number.POSITIVE_INFINITY;
  /** Every rest ends before the run's last step. */
  private readonly latest: number;
  private rests: Rest[] = [];

  constructor(
    players: Player[],
    private readonly traffics: TargetTraffic[],
    private readonly step: TimeStep,
    private readonly stride: Stride,
  ) {
    this.awake = new Awake(players);
    this.latest = stride.duration - stride.grid;
  }

  /** Lets those rest that can. Call after the recorder's tick. */
  offer(): void {
    const { players } = this.awake;
    const staying = players.filter((player) => !player.sleeper || !this.begin(player, player.sleeper));
    if (staying.length < players.length) this.awake = new Awake(staying);
  }

  /** Brings the resting queues that `wanted` picks up to `now`, where the island's next step begins. Returns them. */
  wake(now: number, wanted: (rest: Rest) => boolean): Rest[] {
    const [woken, resting]: [Rest[], Rest[]] = [[], []];
    this.wakeAt = Number.POSITIVE_INFINITY;
    for (const rest of this.rests) (wanted(rest) ? woken : resting).push(rest);
    for (const { until } of resting) this.wakeAt = Math.min(this.wakeAt, until);
    for (const rest of woken) this.catchUp(rest, now);
    this.rests = resting;
    if (woken.length > 0) this.awake = new Awake([...this.awake.players, ...woken.map(({ player }) => player)]);
    return woken;
  }

  private begin(player: Player, lane: FlowLane): boolean {
    const { group, feeds, recorder } = player;
    const { from, to: now } = this.step;
    const { grid } = this.stride;
    const traffic = this.traffics[lane.settings.target]!;
    if (!Number.isInteger(from) || !group.balanced || !traffic.indifferentTo(lane) || !recorder.ceilingsHold)
      return false;
    let until = this.latest;
    for (const feed of feeds) until = Math.min(until, feed.steadyUntil(this.step));
    if (until < now + SHORTEST_REST) return false;
    until = Math.floor(lane.trend.steadyUntil(now, until) / grid) * grid;
    if (until < now + SHORTEST_REST) return false;
    const rate = lane.trend.dispatched;
    this.rests.push({ player, lane, from: now, until, rate });
    this.wakeAt = Math.min(this.wakeAt, until);
    traffic.excuse(lane, rate);
    recorder.limits.close(now);
    return true;
  }

  private catchUp(rest: Rest, now: number): void {
    const { step } = this;
    const { player, lane, from, rate } = rest;
    const { recorder } = player;
    const ofTheIsland = { from: step.from, to: step.to };
    step.set(from, from);
    // What came before the rest must not be averaged over the whole of it.
    const ticks = [...recorder.closings.filter((end) => end < now), now];
    // What wakes it may be judged by the governor together with the calm part of the same interval.
    const reviewed = now < this.latest ? lane.reviews.lastBy(now) : now;
    for (const end of [...ticks, reviewed].sort((a, b) => a - b)) {
      if (end <= step.to) continue;
      this.playAlone(rest, end);
      if (!ticks.includes(end)) continue;
      recorder.tick(end, false);
      recorder.limits.close(end);
    }
    step.set(ofTheIsland.from, ofTheIsland.to);
    this.traffics[lane.settings.target]!.recall(lane, rate);
  }

  private playAlone({ player: { group, feeds }, lane }: Rest, end: number): void {
    const { target } = this.traffics[lane.settings.target]!;
    this.step.moveTo(end);
    for (const feed of feeds) feed.create(this.step);
    lane.open();
    lane.prepare(target);
    lane.send(target, 1, Number.POSITIVE_INFINITY);
    lane.close(target);
    group.close();
  }
}
