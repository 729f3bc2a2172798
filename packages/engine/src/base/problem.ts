/** One thing wrong with, or worth knowing about, what the user gave us. */
export interface Problem {
  message: string;
  /** A field of the plan, as in `queues[0].rateLimits.maxBurstSize`. */
  path?: string;
  file?: string;
  line?: number;
}

/** Bad input, as opposed to a fault of ours: exit status 2 on the command line, 4xx over HTTP. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: Problem[];

  constructor(problems: string | Problem | Problem[]) {
    const list = typeof problems === 'string' ? [{ message: problems }] : [problems].flat();
    super(list.map(describeProblem).join('\n'));
    this.problems = list;
  }
}

export function describeProblem({ file, line, path, message }: Problem): string {
  const place = [file, line === undefined ? '' : `line ${line}`, path].filter(Boolean).join(', ');
  return place ? `${place}: ${message}` : message;
}
