import { type ComponentType, lazy } from 'react';

type Loaders<Props> = Record<string, () => Promise<{ default: ComponentType<Props> }>>;

/** Components by the name of their feature's folder, each downloaded when it is first shown. */
function byFeature<Props extends object>(loaders: Loaders<Props>): Partial<Record<string, ComponentType<Props>>> {
  return Object.fromEntries(Object.entries(loaders).map(([path, load]) => [path.split('/').at(-2), lazy(load)]));
}

export const TAB_VIEWS = byFeature(import.meta.glob<{ default: ComponentType }>('../features/*/tab.tsx'));

export const DIALOGS = byFeature(
  import.meta.glob<{ default: ComponentType<{ onClose: () => void }> }>('../features/*/dialog.tsx'),
);

export const MarginLine = byFeature(
  import.meta.glob<{ default: ComponentType }>('../features/compare/margin-line.tsx'),
).compare;
