const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const full = new Intl.NumberFormat('en-US', { maximumFractionDigits: 9 });
const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** `2,265,000`, `12.5`, `0.0667`. */
export const formatNumber = (value: number): string => (Math.abs(value) >= 100 ? whole : small).format(value);

/** With every digit, as a bound must be stated: `0.0001`, `1,234.5`. */
export const formatInFull = (value: number): string => full.format(value);

export const formatRate = (perSecond: number): string => `${formatNumber(perSecond)}/s`;

export const formatShare = (share: number): string => `${formatNumber(share * 100)}%`;

export const formatMoney = (usd: number): string => (usd > 0 && usd < 0.01 ? 'under $0.01' : dollars.format(usd));

/** `1 task`, `2,000 tasks`. */
export const formatCount = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatNumber(count)} ${count === 1 ? noun : plural}`;

/** A length of time in its two largest units: `250 ms`, `51.1 s`, `14 h 28 min`. */
export function formatDuration(seconds: number): string {
  if (seconds > 0 && seconds < 1) return `${formatNumber(seconds * 1000)} ms`;
  if (seconds < 99.95) return `${formatNumber(seconds)} s`;
  const inUnits = (size: number, perLarge: number, large: string, unit: string): string => {
    const count = Math.round(seconds / size);
    const rest = count % perLarge;
    return `${formatNumber(Math.floor(count / perLarge))} ${large}${rest ? ` ${rest} ${unit}` : ''}`;
  };
  if (seconds < 3599.5) return inUnits(1, 60, 'min', 's');
  return seconds < 172_770 ? inUnits(60, 60, 'h', 'min') : inUnits(3600, 24, 'd', 'h');
}

/** A moment of a run: `T+5:00`, `T+1:30:00`, `T+2d 03:00:00`. */
export function formatMoment(seconds: number): string {
  const total = Math.round(seconds);
  const [days, hours, minutes] = [
    Math.floor(total / 86_400),
    Math.floor(total / 3600) % 24,
    Math.floor(total / 60) % 60,
  ];
  const rest = twoDigits(total % 60);
  if (days) return `T+${days}d ${twoDigits(hours)}:${twoDigits(minutes)}:${rest}`;
  return hours ? `T+${hours}:${twoDigits(minutes)}:${rest}` : `T+${minutes}:${rest}`;
}
