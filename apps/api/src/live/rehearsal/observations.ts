import { type PlanEdit, planDuration } from '@rampwise/engine';
import { Histogram, isSuccess, TOO_MANY_REQUESTS, UNREACHABLE } from '@rampwise/engine/dispatch';
import type { MeasuredTarget } from '../schemas.ts';

/** With fewer, the 95th percentile is just the slowest answer. */
const FEWEST_ANSWERS = 20;
/** The least latency that a plan takes. */
const QUICKEST = 0.0001;

const threeDigits = (value: number): number => Number(value.toPrecision(3));

/** One target's latency and errors, as the dispatcher saw them. Refusals belong to capacity, and are left out. */
export class Observations {
  private readonly latencies = new Histogram();
  private readonly errors = new Map<number, number>();

  constructor(private readonly id: string) {}

  add(status: number, latency: number): void {
    if (status === TOO_MANY_REQUESTS || status === UNREACHABLE) return;
    this.latencies.add(latency, 1);
    if (!isSuccess(status)) this.errors.set(status, (this.errors.get(status) ?? 0) + 1);
  }

  read(index: number): MeasuredTarget | undefined {
    const { id, latencies } = this;
    if (latencies.count < FEWEST_ANSWERS) return undefined;
    const percentile = (share: number): number => Math.max(QUICKEST, threeDigits(latencies.percentile(share)));
    const [p50, p95] = [percentile(0.5), percentile(0.95)];
    const errors = [...this.errors].sort(([, a], [, b]) => b - a);
    const errorRate = threeDigits(errors.reduce((sum, [, count]) => sum + count, 0) / latencies.count);
    const path = `targets[${/^\d+$/.test(id) ? index : id}]`;
    const edits: PlanEdit[] = [
      { path: `${path}.latency`, value: { kind: 'percentiles', p50: planDuration(p50), p95: planDuration(p95) } },
      { path: `${path}.errorRate`, value: errorRate },
      ...errors.slice(0, 1).map(([status]) => ({ path: `${path}.errorStatus`, value: status })),
    ];
    return { id, answers: latencies.count, p50, p95, errorRate, edits };
  }
}
