import { entry } from '../base/lists.ts';
import { targetLimit } from '../judge/ceilings.ts';
import type { Model, QueueSettings, TargetSettings } from '../model/model.ts';
import { childrenOf, reachOf } from '../model/reach.ts';
import { type Setup, settingsAt, setupOf } from '../model/setup.ts';
import { meanLatency } from '../policy/latency.ts';

/** A model at one moment, read by the indexes that a strategy holds. */
export class Snapshot {
  private readonly setup: Setup;

  constructor(
    model: Model,
    readonly at: number,
  ) {
    this.setup = setupOf(model);
  }

  queue(queue: number): QueueSettings {
    return settingsAt(entry(this.setup.queues, queue), this.at);
  }

  target(target: number): TargetSettings {
    return settingsAt(entry(this.setup.targets, target), this.at);
  }

  /** The mean time for which a request holds a slot of the target. */
  latency(target: number): number {
    const { latency, timeout } = this.target(target);
    return meanLatency(latency, timeout);
  }

  /** The requests per second that a target can take at the very most. */
  capacity(target: number): number {
    return targetLimit(this.target(target))?.rate ?? Number.POSITIVE_INFINITY;
  }

  requests(queue: number): ReadonlyMap<number, number> {
    return reachOf(this.setup, entry(this.setup.queues, queue), this.at);
  }

  creates(queue: number, child: number): number {
    return childrenOf(this.setup, entry(this.setup.queues, queue), child, this.at);
  }
}
