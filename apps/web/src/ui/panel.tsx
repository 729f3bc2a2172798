import type { ReactElement, ReactNode } from 'react';

interface PanelProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  /** The body runs to the panel's edges, as suits a table. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, note, actions, flush, children }: PanelProps): ReactElement {
  return (
    <section className="panel">
      <div className="panel-head row spread">
        <div>
          <h2>{title}</h2>
          {note && <p className="muted">{note}</p>}
        </div>
        {actions && <div className="row no-print">{actions}</div>}
      </div>
      <div className="panel-body" data-flush={flush}>
        {children}
      </div>
    </section>
  );
}
