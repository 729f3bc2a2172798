import { applyEdits, checkPlan, type Plan, type PlanEdit, type Problem } from '@rampwise/engine';
import { create } from 'zustand';
import { FIRST_PLAN } from './first-plan.ts';
import { UNDO_STEPS } from './limits.ts';

/** Keystrokes closer together than this are one undo step. */
const MERGE_WITHIN_MS = 1200;

/** Everything that undo brings back. */
export interface Revision {
  /** The plan as edited. Any field of it may be missing or hold text that could not be read. */
  draft: Plan;
  /** The last valid draft. */
  plan: Plan;
  problems: Problem[];
  /** The YAML as typed, while it is the latest edit. If it has problems, the draft is from before it. */
  text?: string;
  /** Tells plans apart in the browser's storage. */
  documentId: string;
  /** False for an example or a link as it came, which is not worth saving. */
  touched: boolean;
}

interface PlanStore extends Revision {
  past: Revision[];
  future: Revision[];
  /** One undo step, shared with the edits just before it that had the same key. */
  edit(edits: readonly PlanEdit[], mergeKey?: string): void;
  /** Takes YAML as typed, with what reading it gave. */
  editText(text: string, reading: Plan | Problem[]): void;
  /** Changes the open plan as a whole. */
  replace(plan: Plan, mergeKey?: string): void;
  /** Turns to another plan, leaving this one as it is saved. */
  open(plan: Plan, origin?: Partial<Revision>): void;
  undo(): void;
  redo(): void;
}

export const newDocumentId = (): string => crypto.getRandomValues(new Uint32Array(2)).join('-');

const revisionOf = ({ draft, plan, problems, text, documentId, touched }: Revision): Revision => ({
  draft,
  plan,
  problems,
  text,
  documentId,
  touched,
});

export const usePlan = create<PlanStore>((set, get) => {
  let lastEdit: { key: string | undefined; at: number } | undefined;

  function commit(change: Partial<Revision>, key?: string): void {
    const { past } = get();
    const merges = key !== undefined && key === lastEdit?.key && Date.now() - lastEdit.at < MERGE_WITHIN_MS;
    lastEdit = { key, at: Date.now() };
    set({
      text: undefined,
      touched: true,
      ...change,
      past: merges ? past : [...past, revisionOf(get())].slice(-UNDO_STEPS),
      future: [],
    });
  }

  function checked(draft: Plan): Partial<Revision> {
    const { plan = get().plan, problems } = checkPlan(draft);
    return { draft, plan, problems };
  }

  function travel(from: 'past' | 'future', to: 'past' | 'future'): void {
    const state = get();
    const revision = state[from].at(-1);
    if (!revision) return;
    lastEdit = undefined;
    // Undoing a plan's first edit must reach the storage too.
    const touched = revision.touched || (state.touched && revision.documentId === state.documentId);
    set({ ...revision, touched, [from]: state[from].slice(0, -1), [to]: [...state[to], revisionOf(state)] });
  }

  return {
    draft: FIRST_PLAN,
    plan: FIRST_PLAN,
    problems: [],
    documentId: newDocumentId(),
    touched: false,
    past: [],
    future: [],
    edit: (edits, mergeKey) => commit(checked(applyEdits(get().draft, edits)), mergeKey),
    editText: (text, reading) =>
      commit(
        Array.isArray(reading) ? { text, problems: reading } : { text, draft: reading, plan: reading, problems: [] },
        'text',
      ),
    replace: (plan, mergeKey) => commit(checked(plan), mergeKey),
    open: (plan, origin) => commit({ ...checked(plan), documentId: newDocumentId(), ...origin }),
    undo: () => travel('past', 'future'),
    redo: () => travel('future', 'past'),
  };
});

/** The open plan as it came, while undo still reaches back to that. */
export function planAsOpened({ past, documentId }: Pick<PlanStore, 'past' | 'documentId'>): Plan | undefined {
  const first = past.findIndex((revision) => revision.documentId === documentId);
  return first === 0 && past.length === UNDO_STEPS ? undefined : past[first]?.plan;
}
