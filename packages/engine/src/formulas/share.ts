import { sumOf } from '../base/lists.ts';

/** A claim on something shared. It gets `least`, then more in proportion to `pull`, up to `most`. */
interface Claim {
  least: number;
  pull: number;
  most: number;
  /** What each unit of its share uses of the budget. */
  weight: number;
}

/** Divides a budget among claims. What one cannot use goes to the others. */
export function shareOut(budget: number, claims: Claim[]): number[] {
  const shareAt = ({ least, pull, most }: Claim, scale: number): number => Math.min(most, least + scale * pull);
  let [low, high] = [1e-15, 1e15];
  for (let round = 0; round < 50; round++) {
    const scale = Math.sqrt(low * high);
    if (sumOf(claims, (claim) => shareAt(claim, scale) * claim.weight) > budget) high = scale;
    else low = scale;
  }
  return claims.map((claim) => Number(shareAt(claim, low).toPrecision(9)));
}
