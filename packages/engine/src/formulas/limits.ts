export const FORMULA_LIMITS = {
  /** Rows of a retry timeline. Later attempts are counted in closed form, so any number of them costs the same. */
  listedAttempts: 1000,
  /** The finest step of a traffic split, in percent. No platform takes less than 0.1. */
  splitPrecision: 0.001,
} as const;
