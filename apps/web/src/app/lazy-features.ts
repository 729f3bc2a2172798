import { type ComponentType, lazy } from 'react';
import type { DialogName, Tab } from '../state/view-store.ts';

// Each of these is downloaded when it is first shown.

const loadTimeline = (): Promise<{ default: ComponentType }> => import('../features/timeline/tab.tsx');

export const TAB_VIEWS: Record<Tab, ComponentType> = {
  timeline: lazy(loadTimeline),
  findings: lazy(() => import('../features/findings/tab.tsx')),
  limits: lazy(() => import('../features/limits/tab.tsx')),
  split: lazy(() => import('../features/split/tab.tsx')),
  retries: lazy(() => import('../features/retries/tab.tsx')),
  compare: lazy(() => import('../features/compare/tab.tsx')),
  runbook: lazy(() => import('../features/runbook/tab.tsx')),
  diagnose: lazy(() => import('../features/diagnose/tab.tsx')),
  live: lazy(() => import('../features/live/tab.tsx')),
};

export const DIALOGS: Record<DialogName, ComponentType<{ onClose: () => void }>> = {
  import: lazy(() => import('../features/import/dialog.tsx')),
  library: lazy(() => import('../features/library/dialog.tsx')),
  playbooks: lazy(() => import('../features/playbooks/dialog.tsx')),
  solve: lazy(() => import('../features/solve/dialog.tsx')),
};

export const MarginLine = lazy(() => import('../features/compare/margin-line.tsx'));

/** Downloads the charts while the first simulation is still running. */
export function preloadTimeline(): void {
  loadTimeline().catch(() => {
    // The tab reports this itself when it is shown.
  });
}
