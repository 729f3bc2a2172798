/** The lowest whole number from 1 that passes a test which, once passed, stays passed. */
export function firstWhere(passes: (n: number) => boolean): number {
  let high = 1;
  while (high < Number.MAX_SAFE_INTEGER / 2 && !passes(high)) high *= 2;
  let low = Math.floor(high / 2);
  while (high - low > 1) {
    const middle = low + Math.floor((high - low) / 2);
    if (passes(middle)) high = middle;
    else low = middle;
  }
  return high;
}
