import { create } from 'zustand';

export const VIEWS = [
  { value: 'scenarios', label: 'Scenarios' },
  { value: 'margins', label: 'Margins' },
  { value: 'sweep', label: 'Sweep' },
] as const;

/** Outside the tab, so that the verdict's margin can open it on the margins. */
export const useCompareView = create<{ view: (typeof VIEWS)[number]['value'] }>(() => ({ view: 'scenarios' }));
