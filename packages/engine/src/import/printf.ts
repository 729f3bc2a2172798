/** A directive of printf, which the shell's `printf` and `seq -f` and Terraform's `format` share. */
export const DIRECTIVE = /%([-+0 #]{0,5})(\d{0,3})(?:\.(\d{0,2}))?(?:\[(\d+)\])?([a-zA-Z%])/g;

const RADIX: Record<string, number> = { d: 10, i: 10, u: 10, x: 16, o: 8 };

function digitsOf(size: number, verb: string, precision: string | undefined): string | undefined {
  if (verb === 'f') {
    const places = Number(precision ?? 6);
    // C rounds a tie to the even digit, and toFixed rounds it up.
    const isTie = (size * 2 ** (places + 1)) % 2 === 1;
    const roundsDown = isTie && Math.floor(size * 10 ** places) % 2 === 0;
    return (roundsDown ? size - 10 ** -places / 2 : size).toFixed(places);
  }
  if (verb === 'g') return String(Number(size.toPrecision(Number(precision) || 6)));
  if (!RADIX[verb] || !Number.isInteger(size)) return undefined;
  return size.toString(RADIX[verb]).padStart(Number(precision ?? 0), '0');
}

/** One value under a match of DIRECTIVE. Undefined where the value does not suit it. */
export function formatDirective(
  [, flags = '', width, precision, , verb = '']: RegExpMatchArray,
  value: string,
): string | undefined {
  const pad = (text: string, fill = ' '): string =>
    flags.includes('-') ? text.padEnd(Number(width)) : text.padStart(Number(width), fill);
  if ('svt'.includes(verb))
    return pad(precision === undefined ? value : value.slice(0, Number(precision)), flags.includes('0') ? '0' : ' ');
  const number = Number(value);
  const digits = Number.isFinite(number) ? digitsOf(Math.abs(number), verb, precision) : undefined;
  if (digits === undefined) return undefined;
  const sign = number < 0 ? '-' : flags.includes('+') ? '+' : '';
  const zeroFilled = flags.includes('0') && !flags.includes('-');
  return pad(sign + (zeroFilled ? digits.padStart(Number(width) - sign.length, '0') : digits));
}
