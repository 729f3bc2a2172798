import { kept } from '../base/lists.ts';
import type { Enqueue, Inflow, QueueModel } from '../model/model.ts';
import { HALF_A_TASK } from '../policy/governor.ts';
import type { QueueMeter } from '../record/meters.ts';
import type { Chain } from './chain.ts';
import { TaskBatch } from './due-line.ts';
import type { Inlet } from './holding.ts';
import { FlowLane, type LaneOptions } from './lane.ts';
import type { TimeStep } from './time-step.ts';
import { STEADY } from './trend.ts';

/** One queue entry: its lanes, among which new tasks are shared out, and the moment at which its work ends. */
export class Group {
  readonly lanes: FlowLane[];
  readonly meter: QueueMeter;
  /** In the last step as many tasks ended as were created. */
  balanced = false;
  private readonly fromHandlers = new Map<Enqueue, Inlet[]>();
  private readonly queue: QueueModel;
  private readonly step: TimeStep;
  private readonly batch = new TaskBatch();
  private depth: number;
  private createdAtLastEnd = 0;
  /** Tasks created before this step, and the variance of the number created in it. */
  private createdBefore = 0;
  private variance = 0;

  /** `singly` plays each queue apart, so that each has its own luck. */
  constructor(options: LaneOptions, singly: boolean) {
    const { queue } = options;
    this.queue = queue;
    this.meter = options.meter;
    this.step = options.step;
    this.lanes = queue.lanes.flatMap(({ count }, index) =>
      Array.from({ length: singly ? count : 1 }, () => new FlowLane(options, index, singly ? 1 : count)),
    );
    this.depth = this.createdBefore = queue.backlog;
    if (queue.backlog > 0) this.shareOut(this.inlets(), queue.backlog, 0, 0, 0);
  }

  /** The rate beside which a change in its traffic is large or small. */
  get reach(): number {
    let reach = Number.POSITIVE_INFINITY;
    for (const lane of this.lanes) reach = Math.min(reach, (lane.trend.reach * this.queue.count) / lane.queues);
    return reach;
  }

  get backlogged(): boolean {
    return this.lanes.every(({ backlogged }) => backlogged);
  }

  /** A way into each lane for tasks with the given settings of their own. */
  inlets(taskConfig?: Inflow['retryConfig'], chain?: Chain): Inlet[] {
    return this.lanes.map(({ holding }) => holding.inlet(taskConfig, chain));
  }

  /** Creates tasks that fall due evenly over a span, on average `lead` seconds after their creation. */
  create(inlets: Inlet[], count: number, from: number, to: number, lead: number): void {
    this.meter.created += count;
    this.shareOut(inlets, count, from, to, lead);
  }

  /** Takes tasks that were created before the run and fall due only now. */
  carryOver(inlets: Inlet[], count: number, from: number, to: number, lead: number): void {
    this.meter.backlog += count;
    this.shareOut(inlets, count, from, to, lead);
  }

  /** Creates the tasks that handlers have made in this step. */
  enqueue(enqueue: Enqueue, count: number, chain: Chain | undefined): void {
    const { from, to } = this.step;
    const { delay } = enqueue;
    const inlets = kept(this.fromHandlers, enqueue, () => this.inlets(undefined, chain));
    this.create(inlets, count, from + delay, to + delay, delay);
    if (delay > 0) for (const lane of this.lanes) lane.scheduledByHandlers = true;
  }

  /** Takes note of new tasks whose number varies by chance, with its variance over its mean. */
  noteRandom(count: number, dispersion: number): void {
    if (count <= 0) return;
    this.variance += count * dispersion;
    const created = this.meter.backlog + this.meter.created - this.createdBefore;
    for (const lane of this.lanes) lane.arrivalDispersion = this.variance / Math.max(count, created);
  }

  /** The work ends when under half a task is left, but not before the last was created or has left the backlog. */
  close(): void {
    const { meter, step } = this;
    const { depth } = meter;
    if (depth >= HALF_A_TASK || meter.created - this.createdAtLastEnd >= HALF_A_TASK) {
      meter.lastEndAt = step.to;
      this.createdAtLastEnd = meter.created;
    } else if (this.depth >= HALF_A_TASK) {
      meter.lastEndAt = step.from + (step.seconds * (this.depth - HALF_A_TASK)) / (this.depth - depth);
    }
    for (const { ranDryAt } of this.lanes) if (ranDryAt === step.to) meter.lastEndAt = ranDryAt;
    this.balanced =
      Math.abs(depth - this.depth) <= STEADY * (meter.backlog + meter.created - this.createdBefore) + 1e-9;
    this.depth = depth;
    this.createdBefore = meter.backlog + meter.created;
    this.variance = 0;
  }

  /** Call after a purge, so that the tasks it dropped do not seem to end in the next step. */
  refresh(): void {
    this.depth = this.meter.depth;
  }

  private shareOut(inlets: Inlet[], count: number, from: number, to: number, lead: number): void {
    for (let i = 0; i < inlets.length; i++) {
      const { level, line } = inlets[i]!;
      const lane = this.lanes[i]!;
      const share = lane.queues / this.queue.count;
      lane.fedAt = this.step.to;
      level.push(line, this.batch.set(count * share, from, to, 0, lead), this.step.to);
    }
  }
}
