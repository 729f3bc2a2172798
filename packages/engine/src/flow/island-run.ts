import { kept } from '../base/lists.ts';
import type { Random } from '../base/random.ts';
import type { Island } from '../model/islands.ts';
import type { Change, QueueModel } from '../model/model.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import type { Recorder } from '../record/recorder.ts';
import { Chain } from './chain.ts';
import { Feed } from './feed.ts';
import { Group } from './group.ts';
import { Pace, type Stride } from './pace.ts';
import { type Player, Rests } from './rests.ts';
import { Target } from './target.ts';
import { TargetTraffic } from './target-traffic.ts';
import { TimeStep } from './time-step.ts';

/** What the islands of one run share. */
export interface RunSetting {
  stride: Stride;
  constants: GovernorConstants | null;
  /** Present in a sampled run. */
  random: Random | undefined;
  /** By target: its place in the order of play, and the loop of chains that it lies on. */
  ranks: Map<number, number>;
  loops: Map<number, number>;
  /** Whether each queue of a group is played apart, with its own luck. */
  singly: (queue: QueueModel) => boolean;
  mayRest: (queue: QueueModel) => boolean;
}

/** Moves counts of tasks through time in steps, so that its cost does not depend on their number. */
export class IslandRun {
  readonly step = new TimeStep();
  /** By the model's indexes, with gaps for other islands. */
  private readonly groups: Group[] = [];
  private readonly traffics: TargetTraffic[] = [];
  private readonly order: TargetTraffic[];
  private readonly pace: Pace;
  private readonly rests: Rests;
  private readonly anyMayRest: boolean;
  private readonly duration: number;
  private change = 0;

  constructor(
    private readonly island: Island,
    private readonly recorder: Recorder,
    setting: RunSetting,
  ) {
    const { step, groups, traffics } = this;
    const { stride, constants, random } = setting;
    const { duration } = stride;
    const chains = new Map<number, Chain>();
    this.duration = duration;
    this.order = recorder.targetRecorders
      .map(({ target, meter }) => {
        const { index } = target;
        const traffic = new TargetTraffic(index, new Target(target, meter, step, random), traffics, groups, step);
        const loop = setting.loops.get(index);
        if (loop !== undefined) traffic.offspring.chain = kept(chains, loop, () => new Chain());
        traffic.rank = setting.ranks.get(index)!;
        traffics[index] = traffic;
        return traffic;
      })
      .sort((a, b) => a.rank - b.rank);
    const players = new Map<number, Player>();
    for (const each of recorder.queueRecorders) {
      const { queue, meter } = each;
      const group = new Group({ queue, constants, meter, step, duration, random }, setting.singly(queue));
      const sleeper = setting.mayRest(queue) ? group.lanes[0] : undefined;
      groups[queue.index] = group;
      players.set(queue.index, { group, feeds: [], recorder: each, sleeper });
      for (const lane of group.lanes) traffics[lane.settings.target]!.lanes.push(lane);
    }
    for (const inflow of island.inflows) {
      const { group, feeds } = players.get(inflow.queue)!;
      feeds.push(new Feed(inflow, group, random));
    }
    this.anyMayRest = island.queues.some(setting.mayRest);
    this.pace = new Pace(island, stride, groups, this.order);
    this.rests = new Rests([...players.values()], traffics, step, stride);
  }

  /** Every queue rests, and no target is still to follow what they did before. */
  private get still(): boolean {
    return (
      this.rests.awake.players.length === 0 &&
      this.order.every(({ target }) => target.slots.settled) &&
      this.recorder.targetRecorders.every(({ ceilingHolds }) => ceilingHolds)
    );
  }

  playStep(): void {
    const { step, order, rests, duration } = this;
    const now = step.to;
    this.applyChanges(now);
    if (rests.wakeAt <= now) rests.wake(now, ({ until }) => until <= now);
    step.moveTo(this.pace.nextEnd(now, rests.awake.lanes, rests.wakeAt, this.still));
    for (const { feeds } of rests.awake.players) for (const feed of feeds) feed.create(step);
    for (const lane of rests.awake.lanes) lane.open();
    for (const traffic of order) traffic.open();
    for (const traffic of order) {
      traffic.prepare();
      if (this.anyMayRest && traffic.disturbsRest()) this.rouse(traffic);
      traffic.play();
    }
    for (const traffic of order) traffic.close();
    for (let i = order.length - 1; i >= 0; i--) order[i]!.calls.followCallees();
    const { players, lanes, recorders } = rests.awake;
    let unrest = 0;
    let governed = false;
    for (const lane of lanes) {
      if (lane.close(this.traffics[lane.settings.target]!.target)) governed = true;
      unrest = Math.max(unrest, lane.trend.unrest);
    }
    for (const { group } of players) group.close();
    this.pace.shift(unrest, governed);
    if (step.to === duration) for (const lane of lanes) lane.recordUnserved(duration);
    else if (!Number.isInteger(step.to)) return;
    this.recorder.tick(step.to, false, recorders);
    if (this.anyMayRest) rests.offer();
  }

  /** Wakes a target's lanes, and takes them into the step that is under way. */
  private rouse({ index, target }: TargetTraffic): void {
    for (const { player, lane } of this.rests.wake(this.step.from, ({ lane }) => lane.settings.target === index)) {
      for (const feed of player.feeds) feed.create(this.step);
      lane.open();
      lane.prepare(target);
    }
  }

  private applyChanges(now: number): void {
    const { changes } = this.island;
    const first = this.change;
    while (this.change < changes.length && changes[this.change]!.at <= now) this.change++;
    if (this.change === first) return;
    const due = changes.slice(first, this.change);
    const groups = new Set(due.map((change) => change.kind !== 'updateTarget' && this.groups[change.queue]));
    const targets = new Set(due.map((change) => change.kind === 'updateTarget' && change.target));
    this.rests.wake(now, ({ player, lane }) => groups.has(player.group) || targets.has(lane.settings.target));
    for (const change of due) this.apply(change);
  }

  private apply(change: Change): void {
    const { traffics } = this;
    if (change.kind === 'updateTarget') {
      traffics[change.target]!.target.update(change.settings);
      return;
    }
    const group = this.groups[change.queue]!;
    for (const lane of group.lanes) {
      if (lane.index !== change.lane) continue;
      const before = traffics[lane.settings.target]!;
      lane.apply(change);
      const after = traffics[lane.settings.target]!;
      if (after === before) continue;
      before.lanes = before.lanes.filter((other) => other !== lane);
      after.lanes.push(lane);
    }
    group.refresh();
  }
}
