import type { Plan, QueueResult, Result } from '@rampwise/engine';
import { type ReactNode, useMemo } from 'react';
import { ChartGroup, type ChartGroupProps } from './chart-group.tsx';
import type { Comparison, Overlay } from './curves.ts';
import { type LimitRow, LimitStrip } from './limit-strip.tsx';
import { MarkerStrip } from './marker-strip.tsx';
import { planMarkers, targetsBehind } from './plan-markers.ts';
import { queuePanels } from './queue-panels.ts';
import { targetPanels } from './target-panels.ts';
import { TimeChart, type TimeChartProps } from './time-chart.tsx';
import { ZoomBar } from './zoom-bar.tsx';

const NO_OVERLAYS: readonly Overlay[] = [];
/** Without a plan to say which targets are the queue's. */
const MOST_TARGETS = 3;

export interface ResultChartsProps extends Partial<Omit<ChartGroupProps, 'children'>> {
  result: Result;
  /** Default, or if the result has no such queue: the first. */
  queueId?: string;
  /** The plan behind the result. Gives the events, the queue's targets and their capacity. */
  plan?: Plan;
  /** Memoise this: a new array redraws every plot. */
  overlays?: readonly Overlay[];
  /** Names the main run, and gives each run a colour of its own. */
  name?: string;
  /** Shown beside the zoom controls. */
  heading?: ReactNode;
  /** A target whose charts, which come last, are scrolled into view. */
  soughtTarget?: string;
  /** Where the caller holds the choice of a log scale for the rate chart. */
  rateScale?: Pick<TimeChartProps, 'log' | 'onLog'>;
}

/** The main run's row, and one for each profile or overlay that is limited differently. */
function limitRows(result: Result, queue: QueueResult, { overlays = [], name }: Comparison): LimitRow[] {
  const { slow, fast } = (!name && result.profiles) || {};
  const profiles = [slow, fast].flatMap((run) => (run ? [{ label: run.profile, result: run }] : []));
  const rowsOf = (runs: readonly Overlay[]): LimitRow[] =>
    runs.flatMap(({ label, result: run }) =>
      (run?.queues ?? []).flatMap(({ id, limitedBy }) => (id === queue.id ? [{ label, spans: limitedBy }] : [])),
    );
  const own = JSON.stringify(queue.limitedBy);
  const spread = rowsOf(profiles).some(({ spans }) => JSON.stringify(spans) !== own) ? rowsOf(profiles) : [];
  const label = name ?? (spread.length ? result.profile : overlays.length ? 'this run' : undefined);
  return [{ label, spans: queue.limitedBy }, ...spread, ...rowsOf(overlays)];
}

/** Every chart of one queue and its targets, in the order in which a task meets them. */
export function ResultCharts(props: ResultChartsProps): ReactNode {
  const {
    result,
    queueId,
    plan,
    overlays = NO_OVERLAYS,
    name,
    heading,
    rateScale,
    soughtTarget,
    markers = [],
    ...group
  } = props;
  const queue = result.queues.find(({ id }) => id === queueId) ?? result.queues[0];
  const view = useMemo(() => {
    if (!queue) return undefined;
    const targets = plan
      ? targetsBehind(plan, queue.id).flatMap((id) => result.targets.filter((target) => target.id === id))
      : result.targets.slice(0, MOST_TARGETS);
    const comparison = { overlays, name };
    return {
      rows: limitRows(result, queue, comparison),
      events: plan ? planMarkers(plan, queue.id) : [],
      panels: [
        ...queuePanels(result, queue, comparison),
        ...targets.flatMap((target) => targetPanels(result, target, comparison, plan)),
      ],
    };
  }, [result, queue, plan, overlays, name]);
  if (!view) return null;
  const end = Math.max(result.duration, ...overlays.map((overlay) => overlay.result?.duration ?? 0));
  return (
    <ChartGroup from={0} to={end} {...group} markers={[...view.events, ...markers]}>
      <ZoomBar>{heading}</ZoomBar>
      <MarkerStrip />
      <LimitStrip rows={view.rows} caption={queue?.id} />
      {view.panels.map(({ id, ...panel }) => (
        <TimeChart key={id} {...panel} sought={id === `${soughtTarget}:requests`} {...(id === 'rate' && rateScale)} />
      ))}
    </ChartGroup>
  );
}
