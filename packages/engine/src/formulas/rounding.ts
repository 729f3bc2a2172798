import { tidy } from '../base/duration.ts';

/** Rounds up, but not for the binary noise in a product such as 6000 × 0.4. */
export const wholeAbove = (value: number): number => Math.ceil(tidy(value));

function typeable(value: number, round: (scaled: number) => number): number {
  if (!(value > 0) || !Number.isFinite(value)) return value;
  const toDigits = (digits: number): number => {
    const unit = 10 ** (Math.floor(Math.log10(value)) - digits + 1);
    return tidy(round(tidy(value / unit)) * unit);
  };
  const short = toDigits(2);
  return Math.abs(short - value) <= value / 100 ? short : toDigits(3);
}

/** A figure that a person would type, at most 1% under `value`: 4.833 gives 4.8, and 1.386 gives 1.38. */
export const typeableBelow = (value: number): number => typeable(value, Math.floor);

/** The same, at most 1% over `value`. */
export const typeableAbove = (value: number): number => typeable(value, Math.ceil);
