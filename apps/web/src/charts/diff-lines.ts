export interface DiffLine {
  change: 'removed' | 'added';
  text: string;
  key: string;
}

/** A value on one line, much as a plan's YAML has it. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return `{ ${entries.map(([key, child]) => `${key}: ${inline(child)}`).join(', ')} }`;
}

/** The lines of `ours` that `theirs` lacks, counting repeats. */
function unmatched(ours: string[], theirs: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of theirs) counts.set(line, (counts.get(line) ?? 0) + 1);
  return ours.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

/** What one setting was and becomes. Of a list, only the entries that went or came. */
export function diffLines(before: unknown, after: unknown): DiffLine[] {
  const isList = Array.isArray(before) || Array.isArray(after);
  const linesOf = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.map(inline);
    return value !== undefined ? [inline(value)] : isList ? [] : ['not set'];
  };
  const [was, is] = [linesOf(before), linesOf(after)];
  return [
    ...unmatched(was, is).map((text, i) => ({ change: 'removed' as const, text, key: `-${i}` })),
    ...unmatched(is, was).map((text, i) => ({ change: 'added' as const, text, key: `+${i}` })),
  ];
}
