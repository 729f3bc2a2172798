/** A map whose changes can be tried and taken back, at a cost that depends on the changes alone. */
export class JournaledMap<Value> {
  private readonly entries = new Map<string, Value | undefined>();
  private readonly trials: Map<string, Value | undefined>[] = [];

  get(key: string): Value | undefined {
    return this.entries.get(key);
  }

  /** Undefined removes the key. */
  set(key: string, value: Value | undefined): void {
    const before = this.trials.at(-1);
    if (before && !before.has(key)) before.set(key, this.entries.get(key));
    this.entries.set(key, value);
  }

  values(): Value[] {
    return [...this.entries.values()].filter((value) => value !== undefined);
  }

  get isOnTrial(): boolean {
    return this.trials.length > 0;
  }

  begin(): void {
    this.trials.push(new Map());
  }

  /** Takes back everything since `begin`, and returns what it had changed. */
  rollBack(): Map<string, Value | undefined> {
    const changes = new Map<string, Value | undefined>();
    for (const [key, before] of this.trials.pop() ?? []) {
      if (this.entries.get(key) !== before) changes.set(key, this.entries.get(key));
      this.entries.set(key, before);
    }
    return changes;
  }
}
