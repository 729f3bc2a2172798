const PLAIN = /^(?:[\w^$|. -]|\\[\W_dsw]|\[\^?[\w .-]+\]|[*+?])+$/;
const LONGEST_PATTERN = 100;
const LONGEST_TEXT = 1000;

/**
 * A user's regular expression, if it is safe on this text. With no group and one repeat at most, JavaScript matches
 * as Go and bash do, and cannot backtrack for long.
 */
export function plainRegex(pattern: string, text: string): RegExp | undefined {
  if (pattern.length > LONGEST_PATTERN || text.length > LONGEST_TEXT) return undefined;
  if (!PLAIN.test(pattern) || pattern.split(/[*+?]/).length > 2) return undefined;
  try {
    return new RegExp(pattern, 'g');
  } catch {
    return undefined;
  }
}
