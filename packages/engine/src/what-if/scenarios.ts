import { seconds } from '../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber } from '../base/format.ts';
import { diffPlans, isRecord, valueAt } from '../plan/edit.ts';
import type { Plan, PlanEvent, PlanScenario } from '../plan/schema.ts';

/** A value in a few words: a list by the kinds of its entries, and a block by its kind and plain fields. */
function shown(value: unknown): string {
  if (Array.isArray(value)) {
    const kinds: (string | undefined)[] = value.map((entry) => entry?.kind);
    if (kinds.includes(undefined)) return formatCount(value.length, 'item');
    const counted = [...new Set(kinds)].map((kind) => {
      const count = kinds.filter((other) => other === kind).length;
      return count > 1 ? `${count} × ${kind}` : kind;
    });
    return counted.join(', ') || 'none';
  }
  if (typeof value === 'number' && !Number.isInteger(value)) return String(Number(value.toPrecision(6)));
  if (!isRecord(value)) return String(value);
  return Object.entries(value)
    .filter(([key]) => key !== 'queue')
    .map(([key, field]) =>
      key === 'kind' ? field : Array.isArray(field) ? `${field.length} ${key}` : `${key} ${shown(field)}`,
    )
    .join(', ');
}

function describeEvent(event: PlanEvent): string {
  const span =
    'until' in event && event.until !== undefined
      ? ` for ${formatDuration(seconds(event.until) - seconds(event.at))}`
      : '';
  const when = `${span} at ${formatMoment(seconds(event.at))}`;
  if (event.kind !== 'updateTarget') return `${event.kind} ${event.queue}${when}`;
  return `${event.target} ${event.set.errorRate === 1 ? 'down' : `set to ${shown(event.set)}`}${when}`;
}

/** `queues[emails].count` for `queues[0].count`. */
export function namedPath(plan: Plan, path: string): string {
  return path.replace(
    /^(queues|targets)\[(\d+)\]/,
    (_, list: 'queues' | 'targets', index: string) => `${list}[${plan[list][Number(index)]?.id ?? index}]`,
  );
}

/** What a scenario changes, a phrase for each change. */
export function describeScenario(
  plan: Plan,
  { trafficFactor, latencyFactor, set = {}, unset = [], events = [] }: PlanScenario,
): string[] {
  const was = (path: string): string =>
    valueAt(plan, path) === undefined ? '' : ` (was ${shown(valueAt(plan, path))})`;
  return [
    ...Object.entries({ traffic: trafficFactor, latency: latencyFactor }).flatMap(([what, factor]) =>
      factor === undefined ? [] : [`${what} × ${formatNumber(factor)}`],
    ),
    ...Object.entries(set).map(([path, value]) => `${namedPath(plan, path)} = ${shown(value)}${was(path)}`),
    ...unset.map((path) => `${namedPath(plan, path)} removed`),
    ...events.map(describeEvent),
  ];
}

/** The scenario that turns a plan into another version of it. */
export function scenarioBetween(plan: Plan, other: Plan, name: string): PlanScenario {
  const bare = ({ scenarios: _, name: _name, ...rest }: Plan): object => rest;
  const edits = diffPlans(bare(plan), bare(other));
  const set = Object.fromEntries(edits.flatMap(({ path, value }) => (value === undefined ? [] : [[path, value]])));
  const unset = edits.flatMap(({ path, value }) => (value === undefined ? [path] : []));
  return { name, ...(edits.length > unset.length && { set }), ...(unset.length > 0 && { unset }) };
}
