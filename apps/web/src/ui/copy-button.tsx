import { InputError } from '@rampwise/engine';
import { Check, Copy } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Field } from './field.tsx';

const CONFIRMATION_MS = 1600;

interface CopyButtonProps extends ButtonProps {
  /** A function may throw an InputError, which is shown. */
  text: string | (() => string);
  label?: string;
}

export function CopyButton({ text, label = 'Copy', icon = Copy, ...button }: CopyButtonProps): ReactElement {
  const [copied, setCopied] = useState(false);
  const [refused, setRefused] = useState<string | InputError>();
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    let content = '';
    try {
      content = typeof text === 'string' ? text : text();
      await navigator.clipboard.writeText(content);
      setCopied(true);
    } catch (error) {
      setRefused(error instanceof InputError ? error : content);
    }
  }

  return (
    <>
      <Button icon={copied ? Check : icon} onClick={copy} {...button}>
        <span aria-live="polite">{copied ? 'Copied' : label}</span>
      </Button>
      {refused instanceof InputError && (
        <Dialog title="Nothing was copied" onClose={() => setRefused(undefined)}>
          {refused.message}
        </Dialog>
      )}
      {typeof refused === 'string' && (
        <Dialog title="Copy it by hand" onClose={() => setRefused(undefined)}>
          <Field
            label="Text to copy"
            hint="The browser kept the clipboard closed, as it does on any page served without HTTPS."
          >
            {(control) => (
              <textarea {...control} readOnly rows={8} value={refused} onFocus={(event) => event.target.select()} />
            )}
          </Field>
        </Dialog>
      )}
    </>
  );
}
