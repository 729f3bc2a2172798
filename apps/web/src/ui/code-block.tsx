import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from './button.tsx';
import { CopyButton } from './copy-button.tsx';
import { download } from './download.ts';

interface CodeBlockProps {
  code: string;
  label: string;
  /** Offers the code as a file of this name. */
  filename?: string;
}

export function CodeBlock({ code, label, filename }: CodeBlockProps): ReactElement {
  return (
    <figure className="code-block">
      <figcaption className="row spread">
        <span className="small muted">{label}</span>
        <span className="row no-print">
          {filename && (
            <Button
              small
              variant="ghost"
              icon={Download}
              aria-label={`Download ${filename}`}
              onClick={() => download(filename, code)}
            >
              Download
            </Button>
          )}
          <CopyButton small variant="ghost" text={code} aria-label={`Copy ${label}`} />
        </span>
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll long lines */}
      <pre tabIndex={0}>
        <code>{code}</code>
      </pre>
    </figure>
  );
}
