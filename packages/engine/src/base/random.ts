/** A seeded generator (sfc32). Separate streams keep one source's tasks the same when another part of a plan changes. */
export class Random {
  private readonly state = new Int32Array(4);
  private spareNormal = Number.NaN;

  constructor(seed: number, stream = 0) {
    this.state.set([0x9e3779b9, seed, Math.imul(stream + 1, 0x85ebca6b), 1]);
    for (let i = 0; i < 15; i++) this.uniform();
  }

  /** Above 0 and below 1. */
  uniform(): number {
    const { state } = this;
    const b = state[1]!;
    const c = state[2]!;
    const out = (state[0]! + b + state[3]!++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + out;
    return (out + 2147483648.5) / 4294967296;
  }

  /** With a mean of 1. */
  exponential(): number {
    return -Math.log(this.uniform());
  }

  /** With a mean of 0 and a deviation of 1, by the polar method. */
  normal(): number {
    const spare = this.spareNormal;
    this.spareNormal = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const radius = x * x + y * y;
      if (radius >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(radius)) / radius);
      this.spareNormal = y * scale;
      return x * scale;
    }
  }

  /** One of the two nearest whole numbers, with `value` as the mean. */
  round(value: number): number {
    const whole = Math.floor(value);
    return whole === value || this.uniform() >= value - whole ? whole : whole + 1;
  }
}
