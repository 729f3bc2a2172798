import { HALF_A_TASK } from '../policy/governor.ts';

const REFUSAL_WINDOW = 300;

export interface RefusalWindow {
  from: number;
  to: number;
  requests: number;
  rejected: number;
}

/** Finds the five minutes in which a target refused the largest share, and the span over which it refused too many. */
export class RefusalMonitor {
  worst: RefusalWindow | undefined;
  /** From the first to the last refusals that took a window over the allowed share. */
  overload: { from: number; to: number } | undefined;
  private readonly marks = [{ at: 0, requests: 0, rejected: 0 }];

  constructor(
    private readonly allowedShare: number,
    private readonly duration: number,
  ) {}

  /** Takes the running totals: every few seconds, or less often while rates hold. */
  mark(at: number, requests: number, rejected: number): void {
    const { marks } = this;
    const previous = marks[marks.length - 1]!;
    marks.push({ at, requests, rejected });
    this.forgetBefore(at - REFUSAL_WINDOW);
    const first = marks[0]!;
    // The first window is judged only once it is whole, or a few early refusals would count as a large share.
    if (rejected - first.rejected < HALF_A_TASK || at < Math.min(REFUSAL_WINDOW, this.duration)) return;
    // Likewise at the other end: once the work has stopped, a window holds only its last few seconds.
    const middle = marks.findLast((mark) => mark.at <= at - REFUSAL_WINDOW / 2) ?? first;
    if (first.at > 0 && requests + rejected - middle.requests - middle.rejected < HALF_A_TASK) return;
    // A request that waited is refused after it arrived, so a window can hold more refusals than arrivals.
    const window = {
      from: first.at,
      to: at,
      requests: Math.max(requests - first.requests, rejected - first.rejected),
      rejected: rejected - first.rejected,
    };
    const share = window.rejected / window.requests;
    if (!this.worst || share > this.worst.rejected / this.worst.requests) this.worst = window;
    if (share <= this.allowedShare) return;
    if (this.overload) {
      if (rejected - previous.rejected > this.allowedShare * (requests - previous.requests) + 1e-9)
        this.overload.to = at;
      return;
    }
    const refusing = (i: number): boolean =>
      i + 1 < marks.length &&
      marks[i + 1]!.rejected - marks[i]!.rejected > this.allowedShare * (marks[i + 1]!.requests - marks[i]!.requests);
    this.overload = {
      from: (marks.find((_, i) => refusing(i)) ?? first).at,
      to: marks[marks.findLastIndex((_, i) => refusing(i)) + 1]!.at,
    };
  }

  /** The totals rise evenly between marks, so a window that begins in a long calm keeps its part of that. */
  private forgetBefore(at: number): void {
    const { marks } = this;
    while (marks[1]!.at <= at) marks.shift();
    const [first, next] = [marks[0]!, marks[1]!];
    // The latest step is kept whole: spread over an hour, its few refusals would count in no window.
    if (first.at >= at || marks.length === 2) return;
    const share = (at - first.at) / (next.at - first.at);
    marks[0] = {
      at,
      requests: first.requests + share * (next.requests - first.requests),
      rejected: first.rejected + share * (next.rejected - first.rejected),
    };
  }
}
