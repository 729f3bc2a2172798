import { ChevronRight } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { ToneIcon } from '../../ui/tone.tsx';

interface FoldProps {
  level: 'section' | 'entry' | 'group';
  title: string;
  summary?: string;
  trouble?: 'warn' | 'fail';
  /** The part of the plan that it stands for. */
  path?: string;
  open: boolean;
  onToggle: () => void;
  action?: ReactNode;
  children: ReactNode;
}

/** A heading that opens and closes. What is closed is not rendered, which keeps a plan of many queues quick. */
export function Fold({
  level,
  title,
  summary,
  trouble,
  path,
  open,
  onToggle,
  action,
  children,
}: FoldProps): ReactElement {
  const Head = level === 'section' ? 'h2' : 'div';
  return (
    <div className={`fold fold-${level}`} data-path={path} data-open={open}>
      <div className="fold-head">
        <Head className="fold-heading">
          <button type="button" className="fold-toggle" aria-expanded={open} onClick={onToggle}>
            <ChevronRight className="fold-chevron" size={14} aria-hidden />
            <span className={level === 'section' ? 'fold-title eyebrow' : 'fold-title'}>{title}</span>{' '}
            {trouble && (
              <>
                <ToneIcon tone={trouble} size={14} />
                <span className="sr-only">{trouble === 'fail' ? 'has an error' : 'has a warning'}</span>
              </>
            )}
            {!open && <span className="fold-summary">{summary}</span>}
          </button>
        </Head>
        {action}
      </div>
      {open && <div className="fold-body">{children}</div>}
    </div>
  );
}
