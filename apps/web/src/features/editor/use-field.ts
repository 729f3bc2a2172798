import { valueAt } from '@rampwise/engine';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { byIndex } from './restructure.ts';
import { isWithin, join, type Place } from './spec.ts';

interface BoundField {
  path: string;
  value: unknown;
  error: string | undefined;
  /** Undefined removes the field. */
  set(value: unknown): void;
}

/** Ties a control to one field of the draft, so that an edit redraws that control alone. */
export function useField({ path: at, seed }: Place, key: string): BoundField {
  const path = join(at, key);
  const value = usePlan((state) => valueAt(state.draft, path));
  const error = usePlan((state) => state.problems.find((problem) => isWithin(problem.path ?? '', path))?.message);
  const set = (next: unknown): void => usePlan.getState().edit([...(seed ? [seed] : []), { path, value: next }], path);
  return { path, value, error, set };
}

/** The path of the field that the editor is asked to show, for the one render in which everything around it opens. */
export function useReveal(): string | null {
  const reveal = useView((state) => state.reveal);
  return reveal && byIndex(reveal, usePlan.getState().draft);
}
