export const WHAT_IF_LIMITS = {
  /** Each point of a sweep is simulated under three profiles. */
  sweepPoints: 400,
  /** The search for a margin stops here, and reports "at least". */
  factor: 10,
  outageSeconds: 2 * 3600,
} as const;
