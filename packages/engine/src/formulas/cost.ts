/** Google's list price. Network traffic is billed apart. */
export const PRICING = { usdPerMillion: 0.4, freePerMonth: 1_000_000, chunkBytes: 32 * 1024 } as const;

interface Usage {
  /** CreateTask calls. */
  created: number;
  attempts: number;
  /** In bytes. Default: within one chunk. */
  taskSize?: number;
}

/** Each call and each attempt is one operation per chunk of the task. The month's free operations are not deducted. */
export function operationsCost({ created, attempts, taskSize = 0 }: Usage): { operations: number; usd: number } {
  const operations = Math.max(1, Math.ceil(taskSize / PRICING.chunkBytes)) * (created + attempts);
  return { operations, usd: (operations * PRICING.usdPerMillion) / 1e6 };
}
