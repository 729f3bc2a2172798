/** A handler's latency in seconds. `logNormal` has the parameters of the underlying normal. */
export type Latency =
  | { kind: 'constant'; value: number }
  | { kind: 'exponential'; mean: number }
  | { kind: 'logNormal'; mu: number; sigma: number };

const Z_95 = 1.6448536269514722;

export function latencyFromPercentiles(p50: number, p95: number): Latency {
  if (p95 <= p50) return { kind: 'constant', value: p50 };
  return { kind: 'logNormal', mu: Math.log(p50), sigma: Math.log(p95 / p50) / Z_95 };
}

/** P(Z > z) for a standard normal, to a relative error of about 1e-7 even far into the tail. */
function normalTail(z: number): number {
  const x = Math.abs(z) / Math.SQRT2;
  const t = 1 / (1 + x / 2);
  const chebyshev = [
    0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196, 1.00002368,
    -1.26551223,
  ];
  const half = (t * Math.exp(chebyshev.reduce((sum, term) => sum * t + term) - x * x)) / 2;
  return z >= 0 ? half : 1 - half;
}

/** The share of requests that take longer than `limit`. */
export function shareSlowerThan(latency: Latency, limit: number): number {
  if (limit === Number.POSITIVE_INFINITY) return 0;
  if (latency.kind === 'constant') return latency.value > limit ? 1 : 0;
  if (limit <= 0) return 1;
  if (latency.kind === 'exponential') return Math.exp(-limit / latency.mean);
  return normalTail((Math.log(limit) - latency.mu) / latency.sigma);
}

/** The mean latency, with every request cut off at `limit` where one is given. */
export function meanLatency(latency: Latency, limit = Number.POSITIVE_INFINITY): number {
  if (latency.kind === 'constant') return Math.min(latency.value, limit);
  if (limit <= 0) return 0;
  if (latency.kind === 'exponential') return latency.mean * -Math.expm1(-limit / latency.mean);
  const { mu, sigma } = latency;
  const mean = Math.exp(mu + (sigma * sigma) / 2);
  if (limit === Number.POSITIVE_INFINITY) return mean;
  return mean * normalTail(sigma - (Math.log(limit) - mu) / sigma) + limit * shareSlowerThan(latency, limit);
}
