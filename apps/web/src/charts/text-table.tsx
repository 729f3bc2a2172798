import { type ReactNode, useState } from 'react';
import './text-table.css';

const ROWS_AT_A_TIME = 200;

interface TextTableProps {
  title: string;
  caption?: string;
  heads: readonly string[];
  /** The first cell heads its row. */
  rows: readonly (readonly string[])[];
}

/** What a chart shows, as a table in its place. */
export function TextTable({ title, caption, heads, rows }: TextTableProps): ReactNode {
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section className="text-table" tabIndex={0} aria-label={`${title}, as a table`}>
      <table>
        {caption && <caption>{caption}</caption>}
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, most).map(([first, ...cells]) => (
            <tr key={[first, ...cells].join()}>
              <th scope="row">{first}</th>
              {cells.map((cell, i) => (
                <td key={heads[i + 1]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > most && (
        <button type="button" className="chart-tool" onClick={() => setMost(most + ROWS_AT_A_TIME)}>
          Show more rows
        </button>
      )}
    </section>
  );
}
