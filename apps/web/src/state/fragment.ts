import { encodePlan, type Plan } from '@rampwise/engine';
import { TABS, type Tab, type TimeRange } from './view-store.ts';

/** The part of the view that a link carries. */
export interface LinkedView {
  tab: Tab;
  zoom: TimeRange | null;
  queueId: string | null;
  logScale: boolean;
}

/** Throws an InputError where the plan is too large for a link. */
export function writeFragment(plan: Plan, { tab, zoom, queueId, logScale }: LinkedView): string {
  const fields = new URLSearchParams({ plan: encodePlan(plan) });
  if (tab !== 'timeline') fields.set('tab', tab);
  if (zoom) fields.set('zoom', [zoom.from, zoom.to].map((time) => Number(time.toFixed(3))).join('-'));
  if (queueId) fields.set('queue', queueId);
  if (logScale) fields.set('scale', 'log');
  return `#${fields}`;
}

/** A view that makes no sense is left at its default: the plan matters, and is checked by its own decoder. */
export function readFragment(fragment: string): { encodedPlan: string | null; view: LinkedView } {
  const fields = new URLSearchParams(fragment.replace(/^#/, ''));
  const [from = Number.NaN, to = Number.NaN] = (fields.get('zoom') ?? '').split('-').map(Number);
  return {
    encodedPlan: fields.get('plan'),
    view: {
      tab: TABS.find((tab) => tab === fields.get('tab')) ?? 'timeline',
      zoom: from < to && Number.isFinite(to) ? { from, to } : null,
      queueId: fields.get('queue'),
      logScale: fields.get('scale') === 'log',
    },
  };
}
