/** Refills continuously at `rate` up to `capacity`. The balance follows from the time, so nothing has to tick. */
export class TokenBucket {
  /** The earliest time at which a whole token is there. */
  readyAt = 0;
  private tokens: number;

  /** Starts full. */
  constructor(
    private rate: number,
    private capacity: number,
    private settledAt: number,
  ) {
    this.tokens = capacity;
    this.readyAt = settledAt;
  }

  balance(now: number): number {
    const tokens = this.tokens + (now - this.settledAt) * this.rate;
    return Math.min(tokens, this.capacity);
  }

  /** Takes one token. The caller has checked `readyAt`. */
  take(now: number): void {
    this.settle(this.balance(now) - 1, now);
  }

  /** The most that can be spent over a span: capacity caps what is stored, not what flows through. */
  allowance(from: number, until: number): number {
    return this.balance(from) + (until - from) * this.rate;
  }

  /** Spends any part of a span's `allowance`. */
  spend(tokens: number, from: number, until: number): void {
    this.settle(Math.min(this.capacity, this.allowance(from, until) - tokens), until);
  }

  /** Tokens earned so far are kept at the old rate, as far as the new capacity holds them. */
  resize(rate: number, capacity: number, now: number): void {
    const tokens = Math.min(capacity, this.balance(now));
    this.rate = rate;
    this.capacity = capacity;
    this.settle(tokens, now);
  }

  private settle(tokens: number, now: number): void {
    this.tokens = tokens;
    this.settledAt = now;
    this.readyAt = tokens >= 1 - 1e-9 ? now : now + (1 - tokens) / this.rate;
  }
}
