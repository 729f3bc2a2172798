type Column = Float64Array | Int32Array | Uint8Array;

/** A column twice as long, with the same values. */
export function doubled<Kind extends Column>(column: Kind): Kind {
  const larger = new (column.constructor as new (length: number) => Kind)(column.length * 2);
  larger.set(column);
  return larger;
}

/** A ring twice as long, with the values of a full one moved so that `head` comes first. */
export function doubledRing<Kind extends Column>(ring: Kind, head: number): Kind {
  const larger = new (ring.constructor as new (length: number) => Kind)(ring.length * 2);
  larger.set(ring.subarray(head));
  larger.set(ring.subarray(0, head), ring.length - head);
  return larger;
}
