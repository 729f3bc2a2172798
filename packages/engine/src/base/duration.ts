/** `"250ms"`, `"1h30m"` or a number of seconds. */
export type Duration = string | number;

const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const PART = /(\d+(?:\.\d*)?|\.\d+)\s*(ms|s|m|h|d)\s*/gy;
const LONGEST_SPELLING = 60;

/** Drops the binary noise that arithmetic leaves on a decimal figure. */
export const tidy = (value: number): number => Number(value.toPrecision(13));

/** Seconds, or undefined when the value is not a duration. */
export function parseDuration(value: Duration): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) && value >= 0 ? value : undefined;
  const text = value.trim().toLowerCase();
  if (!text || text.length > LONGEST_SPELLING) return undefined;
  if (/^(\d+(\.\d*)?|\.\d+)$/.test(text)) return Number(text);
  let total = 0;
  let read = 0;
  for (const [whole, amount, unit = 's'] of text.matchAll(PART)) {
    total += Number(amount) * (UNIT_SECONDS[unit] ?? 1);
    read += whole.length;
  }
  return read === text.length ? tidy(total) : undefined;
}

/** Seconds of a duration that has already been validated. */
export function seconds(value: Duration): number {
  const parsed = parseDuration(value);
  if (parsed === undefined) throw new RangeError(`Not a duration: ${value}`);
  return parsed;
}

/** The one spelling that the Cloud Tasks API takes: decimal seconds, as in `0.1s` or `3600s`. */
export function apiDuration(secondsValue: number): string {
  return `${secondsValue.toFixed(9).replace(/\.?0+$/, '')}s`;
}

/** A spelling for a plan that reads back as the same value, as in `1h30m`. */
export function planDuration(secondsValue: number): string {
  if (secondsValue < 60 || !Number.isInteger(secondsValue)) return apiDuration(tidy(secondsValue));
  let left = secondsValue;
  let text = '';
  for (const [unit, size] of Object.entries(UNIT_SECONDS).reverse()) {
    if (left < size) continue;
    text += `${Math.floor(left / size)}${unit}`;
    left %= size;
  }
  return text;
}
