import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from './button.tsx';
import { CopyButton } from './copy-button.tsx';
import { download } from './download.ts';

interface CodeBlockProps {
  code: string;
  label: string;
  /** Offers the code as a file of this name. A `.diff` is coloured. */
  filename?: string;
}

const CHANGES: Record<string, string> = { '+': 'added', '-': 'removed' };

/** Each line keeps its sign, so the colour is never the only cue. */
const diffLines = (code: string): ReactElement[] =>
  [...code.matchAll(/.*\n|.+/g)].map(({ 0: line, index }) => (
    <span key={index} className="diff-line" data-change={CHANGES[line.charAt(0)]}>
      {line}
    </span>
  ));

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
        <code>{filename?.endsWith('.diff') ? diffLines(code) : code}</code>
      </pre>
    </figure>
  );
}
