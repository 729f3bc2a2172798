export const Exit = { done: 0, planFails: 1, badInput: 2, ourFault: 3 } as const;

/** Returns the exit status. */
export function reportFault(error: unknown): number {
  console.error('Rampwise failed through a fault of its own. Please report it with the input.\n', error);
  return Exit.ourFault;
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** Under npm or npx one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Calls `stop` on Ctrl-C or SIGTERM. A later one ends the process at once. */
export function onInterrupt(stop: () => void): void {
  let stopping = false;
  const listener = (): void => {
    if (stopping) return;
    stopping = true;
    setTimeout(() => {
      for (const signal of SIGNALS) process.off(signal, listener);
    }, ECHO_MS).unref();
    stop();
  };
  for (const signal of SIGNALS) process.on(signal, listener);
}
