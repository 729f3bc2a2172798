import { useState } from 'react';

interface Typed {
  text: string;
  /** The value that the text led to, once its owner has answered. */
  outcome?: { key: string | undefined };
}

/**
 * Holds what the user typed, so that "1." or "100k" is not respelled under the cursor. The text is dropped as soon as
 * the value changes for another reason, such as undo.
 */
export function useTypedText(value: unknown): [string | undefined, (text: string | undefined) => void] {
  const [typed, setTyped] = useState<Typed>();
  const key = typed && JSON.stringify(value);
  if (typed && !typed.outcome) setTyped({ text: typed.text, outcome: { key } });
  else if (typed && typed.outcome?.key !== key) setTyped(undefined);
  return [typed?.text, (text) => setTyped(text === undefined ? undefined : { text })];
}
