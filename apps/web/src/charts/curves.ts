import type { ProfileResult, Result } from '@rampwise/engine';
import { type Dash, everyStep, type Series, type Span } from './series.ts';

/** Another run, drawn faintly on the same axes. */
export interface Overlay {
  label: string;
  result: ProfileResult;
}

export type Values = readonly (number | null)[];
type Look = Omit<Series, 'times' | 'values' | 'lows'>;

const OVERLAY_DASHES: Dash[] = ['solid', 'short', 'long', 'dash-dot', 'dotted', 'dashed'];
/** Two curves nearer than this share of their height look like one. */
const SAME_CURVE = 0.02;

export const used = (values: Values): boolean => values.some(Boolean);

export function differ(a: Values, b: Values): boolean {
  const peak = a.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
  return a.length !== b.length || a.some((value, i) => Math.abs((value ?? 0) - (b[i] ?? 0)) > peak * SAME_CURVE);
}

function envelope([first = [], ...others]: Values[], pick: (a: number, b: number) => number): Values {
  const edge = [...first];
  for (const run of others) {
    for (let i = 0; i < edge.length; i++) {
      const value = run[i] ?? null;
      if (value !== null) edge[i] = pick(edge[i] ?? value, value);
    }
  }
  return edge;
}

/** Makes series of one queue or target, from the main run and from those that it is compared with. */
export class Curves<Subject> {
  constructor(
    private readonly result: Result,
    private readonly overlays: readonly Overlay[],
    private readonly find: (run: ProfileResult) => Subject | undefined,
  ) {}

  private make(look: Look, values: Values, run: ProfileResult): Series {
    const kind = look.shape === 'step' ? 'held' : look.id.startsWith('depth') ? 'closing' : 'mean';
    return { ...look, ...everyStep(values, run, kind) };
  }

  one(look: Look, values: Values): Series {
    return this.make(look, values, this.result);
  }

  limit(id: string, label: string, values: Values, dash: Dash = 'long'): Series {
    return this.one({ id, label, tone: 'muted', role: 'limit', shape: 'step', dash }, values);
  }

  /** The curve, the spread of the profiles around it and each overlay's. One that would lie on it is left out. */
  compared(look: Look, pick: (subject: Subject) => Values): Series[] {
    const of = (run: ProfileResult): Values => {
      const subject = this.find(run);
      return subject ? pick(subject) : [];
    };
    const values = of(this.result);
    const overlays = this.overlays.flatMap(({ label, result }, i) => {
      const theirs = of(result);
      if (!theirs.length || (result.step === this.result.step && !differ(values, theirs))) return [];
      const dash = OVERLAY_DASHES[i % OVERLAY_DASHES.length];
      const named = { id: `${look.id}:${i}`, label: `${look.label}, ${label}` };
      const shape = look.shape === 'step' ? 'step' : 'line';
      return [this.make({ ...named, tone: look.tone, shape, role: 'overlay', dash }, theirs, result)];
    });
    return [
      this.one(look, values),
      ...this.spread(look, Object.values(this.result.profiles ?? {}).map(of)),
      ...overlays,
    ];
  }

  private spread({ id, tone }: Look, runs: Values[]): Series[] {
    const [highs, lows] = [envelope(runs, Math.max), envelope(runs, Math.min)];
    if (!differ(highs, lows)) return [];
    const look = { id: `${id}:spread`, label: 'Slow to fast', tone, shape: 'band' } as const;
    return [{ ...this.one(look, highs), lows: this.one(look, lows).values }];
  }
}

/** The spans of a rule's findings about one subject, joined where they overlap. */
export function breaches({ findings }: Pick<Result, 'findings'>, rule: string, subject: string): Span[] {
  const spans: Span[] = [];
  const own = findings.filter((finding) => finding.rule === rule && finding.subject === subject);
  for (const { from, to } of own.sort((a, b) => a.from - b.from)) {
    const last = spans.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else spans.push({ from, to, label: '500/50/5 breached' });
  }
  return spans;
}
