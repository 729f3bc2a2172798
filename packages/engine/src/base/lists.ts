/** The entry at an index that the caller guarantees. */
export function entry<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No entry ${index} among ${items.length}.`);
  return item;
}

export const sumOf = <Item>(items: readonly Item[], value: (item: Item) => number): number =>
  items.reduce((total, item) => total + value(item), 0);

export const sum = (values: readonly number[]): number => sumOf(values, (value) => value);

/** The largest value, and at least 0. Unlike a spread into `Math.max`, it takes a list of any length. */
export const maxOf = <Item>(items: readonly Item[], value: (item: Item) => number): number =>
  items.reduce((most, item) => Math.max(most, value(item)), 0);

/** The first of the items with the highest score. */
export function highest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  let best: { item: Item; score: number } | undefined;
  for (const item of items) {
    const own = score(item);
    if (!best || own > best.score) best = { item, score: own };
  }
  return best?.item;
}

export function firstOfEach<Item>(items: readonly Item[], key: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => !seen.has(key(item)) && seen.add(key(item)));
}

/** What a map holds for a key, made and kept on first use. */
export function kept<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = make();
  map.set(key, value);
  return value;
}

/**
 * The fields of two objects in one. Where a spread is followed by new fields, Node 20 gives each result a layout of its
 * own, and every read of it is slow. That tells where there is one for each of a thousand queues.
 */
export const joined = <Base extends object, More extends object>(base: Base, more: More): Base & More =>
  Object.assign({}, base, more);
