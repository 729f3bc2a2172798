import {
  formatCount,
  formatNumber,
  type Plan,
  type ProfileResult,
  type QueueResult,
  RAMP_RULE,
  type Result,
  statusName,
  type TargetResult,
} from '@rampwise/engine';
import { type Dash, everyStep, type Series, type Span, type Tone } from './series.ts';
import type { TimeChartProps } from './time-chart.tsx';

/** Another run, drawn faintly on the same axes. */
export interface Overlay {
  label: string;
  result: ProfileResult;
}

export interface Panel extends TimeChartProps {
  id: string;
}

type Values = readonly (number | null)[];
type Look = Omit<Series, 'times' | 'values' | 'lows'>;

const OVERLAY_DASHES: Dash[] = ['solid', 'short', 'long', 'dash-dot', 'dotted', 'dashed'];
const STATUS_TONES: Record<string, Tone> = { 429: 'retries', 500: 'failed', 503: 'status-a', 504: 'status-b' };
const OTHER_STATUS_DASHES: Dash[] = ['short', 'long', 'dotted', 'dashed'];
/** Two curves nearer than this share of their height look like one. */
const SAME_CURVE = 0.02;

const used = (values: Values): boolean => values.some(Boolean);

function differ(a: Values, b: Values): boolean {
  const peak = a.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
  return a.length !== b.length || a.some((value, i) => Math.abs((value ?? 0) - (b[i] ?? 0)) > peak * SAME_CURVE);
}

/** Makes series of one queue or target, from the main run and from those that it is compared with. */
class Curves<Subject> {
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
    const edge = (pick: (...values: number[]) => number): Values =>
      (runs[0] ?? []).map((_, i) => {
        const known = runs.flatMap((run) => run[i] ?? []);
        return known.length ? pick(...known) : null;
      });
    const [highs, lows] = [edge(Math.max), edge(Math.min)];
    if (!differ(highs, lows)) return [];
    const look = { id: `${id}:spread`, label: 'Slow to fast', tone, shape: 'band' } as const;
    return [{ ...this.one(look, highs), lows: this.one(look, lows).values }];
  }
}

function breaches({ findings }: Result, rule: string, subject: string): Span[] {
  return findings
    .filter((finding) => finding.rule === rule && finding.subject === subject)
    .map(({ from, to }) => ({ from, to, label: 'Over 500/50/5' }));
}

/** One ceiling is enough to start with, unless dispatches alone are over theirs somewhere. */
function ceilings(curves: Curves<QueueResult>, { series }: QueueResult, spans: Span[], step: number): Series[] {
  const { created, createCeiling, dispatchCeiling } = series;
  if (!used(created) || !differ(createCeiling, dispatchCeiling)) {
    return [curves.limit('ceiling', '500/50/5 ceiling', dispatchCeiling, 'dotted')];
  }
  const creationsOver = ({ from, to }: Span): boolean =>
    created.some(
      (rate, i) => (i + 1) * step > from && i * step < to && rate > (createCeiling[i] ?? 0) * (1 + RAMP_RULE.tolerance),
    );
  return [
    curves.limit('ceiling', '500/50/5 for creations', createCeiling, 'dotted'),
    {
      ...curves.limit('dispatch-ceiling', '500/50/5 for dispatches', dispatchCeiling, 'dotted'),
      tone: 'dispatched',
      startsHidden: spans.every(creationsOver),
    },
  ];
}

function outcomes(curves: Curves<QueueResult>, { series, failedSeries }: QueueResult): Series[] {
  const failures = Object.entries(failedSeries).map(([status, values], i) => {
    const label = `${status === '0' ? 'No answer' : status} ${statusName(Number(status)) ?? ''}`.trim();
    const tone = STATUS_TONES[status];
    const dash = tone ? 'solid' : OTHER_STATUS_DASHES[i % OTHER_STATUS_DASHES.length];
    return curves.one({ id: `status-${status}`, label, tone: tone ?? 'failed', dash }, values);
  });
  const dropped = curves.one({ id: 'dropped', label: 'Tasks dropped', tone: 'created', dash: 'short' }, series.dropped);
  return [
    ...curves.compared({ id: 'ok', label: '2xx OK', tone: 'succeeded', shape: 'area' }, (q) => q.series.succeeded),
    ...failures,
    ...(used(series.dropped) ? [dropped] : []),
  ];
}

/** A wait is known only where an attempt started. */
const waits = ({ series }: QueueResult, percentile: 'delayP50' | 'delayP99'): Values =>
  series[percentile].map((wait, i) => (series.dispatched[i] ? wait : null));

export function queuePanels(result: Result, queue: QueueResult, overlays: readonly Overlay[]): Panel[] {
  const curves = new Curves(result, overlays, (run) => run.queues.find(({ id }) => id === queue.id));
  const { series, producer } = queue;
  const where = queue.count > 1 ? `${queue.id}, summed over ${formatCount(queue.count, 'queue')}` : queue.id;
  const created = { id: 'created', label: 'Created', tone: 'created', shape: 'step' } as const;
  const enforced = {
    id: 'enforced',
    label: 'Enforced rate',
    tone: 'dispatched',
    dash: 'dashed',
    role: 'limit',
  } as const;
  const spans = breaches(result, 'ramp-queue', queue.id);
  const rate: Panel = {
    id: 'rate',
    title: 'Rate',
    caption: `tasks/s in ${where}`,
    unit: 'rate',
    height: 230,
    spans,
    series: [
      ...curves.compared(created, (q) => q.series.created),
      ...curves.compared({ id: 'dispatched', label: 'Dispatched', tone: 'dispatched' }, (q) => q.series.dispatched),
      curves.one({ ...enforced, shape: 'step' }, series.enforced),
      curves.limit('configured', 'Configured limit', series.configured),
      ...ceilings(curves, queue, spans, result.step),
    ],
  };
  const calls: Panel[] = (producer ? [producer] : []).map(({ callSeries, lost }) => ({
    id: 'create-calls',
    title: 'CreateTask calls',
    caption: `calls/s to ${where}; ${formatCount(lost, 'task')} never created`,
    unit: 'rate',
    series: [
      curves.one({ id: 'calls', label: 'Calls, with retries', tone: 'retries', shape: 'step' }, callSeries),
      curves.one(created, series.created),
    ],
  }));
  return [
    rate,
    {
      id: 'backlog',
      title: 'Backlog',
      caption: `tasks held by ${where} (queue/depth)`,
      unit: 'count',
      whenZero: 'empty throughout',
      series: curves.compared({ id: 'depth', label: 'Depth', tone: 'backlog', shape: 'area' }, (q) => q.series.depth),
    },
    {
      id: 'outcomes',
      title: 'Outcomes',
      caption: `attempts/s of ${where}, by status`,
      unit: 'rate',
      whenZero: 'no attempt has ended',
      series: outcomes(curves, queue),
    },
    {
      id: 'in-flight',
      title: 'In flight',
      caption: `open attempts of ${where}`,
      unit: 'count',
      whenZero: 'nothing was dispatched',
      series: [
        ...curves.compared({ id: 'open', label: 'In flight', tone: 'dispatched' }, (q) => q.series.inFlight),
        curves.limit('slots', 'Concurrency cap', series.slots),
      ],
    },
    {
      id: 'delay',
      title: 'Delay',
      caption: `from due to dispatched in ${where}`,
      unit: 'seconds',
      whenZero: 'no attempt had to wait',
      series: [
        ...curves.compared({ id: 'p99', label: 'p99', tone: 'backlog' }, (q) => waits(q, 'delayP99')),
        curves.one({ id: 'p50', label: 'p50', tone: 'backlog', dash: 'short' }, waits(queue, 'delayP50')),
      ],
    },
    ...calls,
  ];
}

/** What the plan says a target can hold at once, or the instances it can run, if that stays the same all run. */
function capacityOf(plan: Plan | undefined, id: string): { places?: number; instances?: number } {
  const changes = plan?.events?.some(
    (event) => event.kind === 'updateTarget' && event.target === id && event.set.capacity,
  );
  const capacity = changes ? undefined : plan?.targets.find((target) => target.id === id)?.capacity;
  if (capacity?.kind === 'autoscaled') return { instances: capacity.maxInstances };
  if (capacity?.kind === 'pool') return { places: capacity.workers };
  return capacity?.kind === 'concurrency' ? { places: capacity.limit } : {};
}

export function targetPanels(result: Result, target: TargetResult, overlays: readonly Overlay[], plan?: Plan): Panel[] {
  const { id, series } = target;
  const curves = new Curves(result, overlays, (run) => run.targets.find((other) => other.id === id));
  const { places, instances } = capacityOf(plan, id);
  const level = (label: string, value: number | undefined): Series[] =>
    value === undefined
      ? []
      : [
          curves.limit(
            'capacity',
            label,
            series.busy.map(() => value),
          ),
        ];
  const refused = curves.compared({ id: 'refused', label: 'Refused', tone: 'failed' }, (t) => t.series.rejected);
  const requests: Panel = {
    id: `${id}:requests`,
    title: `Requests to ${id}`,
    caption: `per second, from every queue and caller; ${target.rejected ? formatNumber(target.rejected) : 'none'} refused`,
    unit: 'rate',
    whenZero: 'none',
    spans: breaches(result, 'ramp-target', id),
    series: [
      ...curves.compared({ id: 'requests', label: 'Requests', tone: 'dispatched' }, (t) => t.series.requests),
      ...(refused.some(({ values }) => used(values)) ? refused : []),
      curves.limit('ceiling', '500/50/5 ceiling', series.ceiling, 'dotted'),
    ],
  };
  const load: Panel = {
    id: `${id}:load`,
    title: `Load on ${id}`,
    caption: 'requests inside it at once',
    unit: 'count',
    series: [
      curves.one({ id: 'busy', label: 'Being handled', tone: 'dispatched' }, series.busy),
      ...curves.compared({ id: 'waiting', label: 'Waiting', tone: 'backlog', shape: 'area' }, (t) => t.series.waiting),
      ...level('Capacity', places),
    ],
  };
  const running: Panel = {
    id: `${id}:instances`,
    title: `Instances of ${id}`,
    unit: 'count',
    height: 120,
    series: [
      ...curves.compared({ id: 'running', label: 'Running', tone: 'succeeded' }, (t) => t.series.instances),
      ...level('Maximum', instances),
    ],
  };
  const hasLoad = used(series.waiting) || (places !== undefined && used(series.busy));
  return [requests, ...(hasLoad ? [load] : []), ...(used(series.instances) ? [running] : [])];
}
