import { type ComponentType, lazy } from 'react';

type Loaders<Props> = Record<string, () => Promise<{ default: ComponentType<Props> }>>;

/** Components by the name of their feature's folder, each downloaded when it is first shown. */
function byFeature<Props extends object>(loaders: Loaders<Props>): Partial<Record<string, ComponentType<Props>>> {
  return Object.fromEntries(Object.entries(loaders).map(([path, load]) => [path.split('/').at(-2), lazy(load)]));
}

const TAB_LOADERS = import.meta.glob<{ default: ComponentType }>('../features/*/tab.tsx');

export const TAB_VIEWS = byFeature(TAB_LOADERS);

/** Downloads a tab while the simulation that it waits for is still running. */
export function preloadTab(name: string): void {
  TAB_LOADERS[`../features/${name}/tab.tsx`]?.().catch(() => {
    // The tab reports this itself when it is shown.
  });
}

export const DIALOGS = byFeature(
  import.meta.glob<{ default: ComponentType<{ onClose: () => void }> }>('../features/*/dialog.tsx'),
);

export const MarginLine = byFeature(
  import.meta.glob<{ default: ComponentType }>('../features/compare/margin-line.tsx'),
).compare;
