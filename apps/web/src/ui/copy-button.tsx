import { Check, Copy } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Field } from './field.tsx';

const CONFIRMATION_MS = 1600;

interface CopyButtonProps extends ButtonProps {
  text: string | (() => string);
  label?: string;
}

export function CopyButton({ text, label = 'Copy', icon = Copy, ...button }: CopyButtonProps): ReactElement {
  const [copied, setCopied] = useState(false);
  const [refused, setRefused] = useState<string>();
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    const content = typeof text === 'string' ? text : text();
    try {
      await navigator.clipboard.writeText(content);
      setCopied(true);
    } catch {
      setRefused(content);
    }
  }

  return (
    <>
      <Button icon={copied ? Check : icon} onClick={copy} {...button}>
        <span aria-live="polite">{copied ? 'Copied' : label}</span>
      </Button>
      {refused !== undefined && (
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
