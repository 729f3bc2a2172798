export interface TaskNameAnalysis {
  count: number;
  /**
   * `sequential`: names made one after another sort side by side. `shared-prefix`: all start alike, in no order.
   * `unknown`: too few to tell.
   */
  pattern: 'sequential' | 'shared-prefix' | 'distributed' | 'unknown';
  sharedPrefix: string;
  /** Names that occur more than once. */
  collisions: string[];
  /** Names that Cloud Tasks refuses: it takes 1 to 500 letters, digits, hyphens and underscores. */
  invalid: string[];
}

const TASK_ID = /^[\w-]{1,500}$/;
const FEWEST_NAMES = 3;
/** Random names are in order half the time. */
const ORDERED_SHARE = 0.85;
/** Numbers this close come from a counter or a clock, not from a hash. */
const COUNTER_GAP = 1000;
/** The start of a date or a Unix time, which only a clock makes the same in every name. */
const CLOCK = /(?<!\d)(1[5-9]\d{3}|20\d\d-?[01]\d)/;
const LABEL = /^(?:[A-Za-z]+[-_])*/;

/** The last part of a full resource name, or the name itself. */
const idOf = (name: string): string => name.trim().replace(/^projects\/.*\/tasks\//, '');

function commonPrefix(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}

/** +1 or -1 where `b` follows or precedes `a` as a counter or a clock would make it, else 0. */
function direction(a: string, b: string, closeAt: number): number {
  const shared = commonPrefix(a, b);
  const [x, y] = [a, b].map((name) => /^\d+(?![A-Za-z\d])/.exec(name.slice(shared.replace(/\d+$/, '').length)));
  const gap = Number(y?.[0]) - Number(x?.[0]);
  if (Math.abs(gap) <= COUNTER_GAP) return Math.sign(gap);
  if (shared.length < closeAt) return 0;
  return Math.sign(gap) || (a < b ? 1 : -1);
}

/** Takes names without their label, such as `order-`. */
function areSequential(names: string[]): boolean {
  const clock = CLOCK.exec(names.reduce(commonPrefix));
  if (clock) return true;
  // Even hashes share their first characters with a neighbour once a long list has been sorted.
  const closeAt = 2 + Math.log(names.length) / Math.log(16);
  const directions = names.slice(1).map((name, i) => direction(names[i] ?? '', name, closeAt));
  return [1, -1].some((way) => directions.filter((each) => each === way).length >= ORDERED_SHARE * directions.length);
}

function patternOf(ids: string[], sharedPrefix: string): TaskNameAnalysis['pattern'] {
  if (ids.length < FEWEST_NAMES) return 'unknown';
  const byLabel = new Map<string, string[]>();
  for (const id of ids) {
    const label = LABEL.exec(id)?.[0] ?? '';
    const names = byLabel.get(label) ?? [];
    byLabel.set(label, names);
    names.push(id.slice(label.length));
  }
  const inSequence = [...byLabel.values()].filter((names) => names.length >= FEWEST_NAMES && areSequential(names));
  if (inSequence.flat().length >= ids.length / 2) return 'sequential';
  return sharedPrefix.length >= 2 ? 'shared-prefix' : 'distributed';
}

/** Judges a sample of task names, given in the order of their creation. Blank entries are ignored. */
export function analyzeTaskNames(names: readonly string[]): TaskNameAnalysis {
  const ids = names.map(idOf).filter(Boolean);
  const distinct = new Set<string>();
  const collisions = new Set<string>();
  for (const id of ids) (distinct.has(id) ? collisions : distinct).add(id);
  const sharedPrefix = distinct.size > 1 ? ids.reduce(commonPrefix) : '';
  return {
    count: ids.length,
    pattern: patternOf([...distinct], sharedPrefix),
    sharedPrefix,
    collisions: [...collisions],
    invalid: [...distinct].filter((id) => !TASK_ID.test(id)),
  };
}

/** What `hashPrefixedName` does, for people who will write it in their own language. */
export const HASH_PREFIX_SCHEME = 'the CRC-32 of the name as eight hex digits, a hyphen, then the name';

/** Spreads names evenly, and still gives one piece of work one name. CRC-32 is in every standard library. */
export function hashPrefixedName(name: string): string {
  const id = idOf(name);
  let crc = ~0;
  for (const byte of new TextEncoder().encode(id)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return `${(~crc >>> 0).toString(16).padStart(8, '0')}-${id}`;
}
