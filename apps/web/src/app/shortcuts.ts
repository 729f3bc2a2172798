import { usePlan } from '../state/plan-store.ts';

/** Text that is no part of the plan, as in a dialog, keeps the browser's own undo. */
function keepsOwnUndo(target: EventTarget | null): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest('dialog')) return true;
  return (
    target.matches('textarea, input:not([type]), [type="text"], [type="search"]') && !target.closest('[data-path]')
  );
}

export function listenForUndoKeys(): void {
  addEventListener('keydown', (event) => {
    const key = event.key.toLowerCase();
    const isRedo = key === 'z' ? event.shiftKey : key === 'y' && event.ctrlKey;
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !(key === 'z' || isRedo)) return;
    if (event.defaultPrevented || keepsOwnUndo(event.target)) return;
    event.preventDefault();
    usePlan.getState()[isRedo ? 'redo' : 'undo']();
  });
}
