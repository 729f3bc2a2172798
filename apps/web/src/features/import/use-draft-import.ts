import type { Plan } from '@rampwise/engine';
import { useMemo, useState } from 'react';
import { parseOverrides } from './open-values.tsx';
import { type ImportState, useImport } from './use-import.ts';
import { type Sources, useSources } from './use-sources.ts';

interface Choices {
  pasted: string;
  values: Record<string, string>;
  overrides: string;
  fold: boolean;
  into?: Plan;
}

interface DraftImport extends ImportState {
  sources: Sources;
  choices: Choices;
  choose(change: Partial<Choices>): void;
}

/** What the user has given so far, and what the server makes of it. */
export function useDraftImport(): DraftImport {
  const sources = useSources();
  const [choices, setChoices] = useState<Choices>({ pasted: '', values: {}, overrides: '', fold: false });
  const request = useMemo(() => {
    const { pasted, values, overrides, ...options } = choices;
    return {
      files: pasted.trim() ? [...sources.files, { name: 'Pasted text', text: pasted }] : sources.files,
      values: Object.fromEntries([...parseOverrides(overrides), ...Object.entries(values).filter(([, text]) => text)]),
      ...options,
    };
  }, [sources.files, choices]);
  return { ...useImport(request), sources, choices, choose: (change) => setChoices({ ...choices, ...change }) };
}
