import { doubled } from '../base/columns.ts';

const INITIAL = 256;

/** In place of a queue: the request is another handler's call, or nobody waits for its answer any more. */
export const Caller = { handler: -1, gone: -2 } as const;

/** Requests that a target holds, as columns. An index is used again once no timer, line or call refers to it. */
export class RequestTable {
  size = 0;
  station = new Int32Array(INITIAL);
  /** The index of the real queue that sent it, or a Caller. */
  caller = new Int32Array(INITIAL);
  /** The task or, for a call, the request that made it. */
  parent = new Int32Array(INITIAL);
  /** The answer, once known; 0 until then. */
  status = new Int32Array(INITIAL);
  /** For a call: what its failure makes the parent answer. */
  failStatus = new Int32Array(INITIAL);
  /** Calls that still wait for a slot; -1 once the handler's end is settled. */
  callsWaiting = new Int32Array(INITIAL);
  /** 1 when the handler completes its work. */
  completes = new Uint8Array(INITIAL);
  startedAt = new Float64Array(INITIAL);
  private holders = new Int32Array(INITIAL);
  private free = new Int32Array(INITIAL);
  private freeCount = 0;

  /** The new request has one holder: its own progress through the target. */
  add(station: number, caller: number, parent: number, status: number): number {
    if (this.size === this.free.length) this.grow();
    const request = this.freeCount ? this.free[--this.freeCount]! : this.size;
    this.size++;
    this.station[request] = station;
    this.caller[request] = caller;
    this.parent[request] = parent;
    this.status[request] = status;
    this.callsWaiting[request] = 0;
    this.holders[request] = 1;
    return request;
  }

  hold(request: number): void {
    this.holders[request]!++;
  }

  release(request: number): void {
    if (--this.holders[request]! > 0) return;
    this.free[this.freeCount++] = request;
    this.size--;
  }

  private grow(): void {
    this.station = doubled(this.station);
    this.caller = doubled(this.caller);
    this.parent = doubled(this.parent);
    this.status = doubled(this.status);
    this.failStatus = doubled(this.failStatus);
    this.callsWaiting = doubled(this.callsWaiting);
    this.completes = doubled(this.completes);
    this.startedAt = doubled(this.startedAt);
    this.holders = doubled(this.holders);
    this.free = doubled(this.free);
  }
}
