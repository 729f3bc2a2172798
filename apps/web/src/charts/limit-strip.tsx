import { formatDuration } from '@rampwise/engine';
import { ImageDown, Table2 } from 'lucide-react';
import { memo, type ReactNode, useRef, useState } from 'react';
import { useStore } from 'zustand';
import { CAUSE_WORDS, type CauseSpan, timeByCause } from './causes.ts';
import { GUTTER, useGroup } from './chart-group.tsx';
import { Crosshair, placeSpan } from './crosshair.tsx';
import { LETTER_WIDTH } from './frame.ts';
import { saveImage } from './save-image.ts';
import { TextTable } from './text-table.tsx';
import { formatTime } from './time-axis.ts';
import { ToolButton } from './tool-button.tsx';
import './strips.css';

export interface LimitRow {
  /** Names the run, where there are several. */
  label?: string;
  spans: readonly CauseSpan[];
}

const spanAt = (spans: readonly CauseSpan[], time: number): CauseSpan | undefined =>
  spans.find(({ from, to }) => from <= time && time <= to);

const Row = memo(function Row({ label, spans }: LimitRow): ReactNode {
  const group = useGroup();
  const { range, width } = group;
  const pixelsPerSecond = (width - GUTTER.left - GUTTER.right) / (range.to - range.from);
  return (
    <div className="strip-row" aria-hidden>
      {label && <span className={label.length > 7 ? 'strip-name strip-name-long' : 'strip-name'}>{label}</span>}
      <div className="strip-track">
        {spans.map((span) => {
          const pixels = (Math.min(span.to, range.to) - Math.max(span.from, range.from)) * pixelsPerSecond;
          const { name, short = name } = CAUSE_WORDS[span.cause];
          return (
            pixels > 0 && (
              <div key={span.from} className={`strip-span cause-${span.cause}`} style={placeSpan(group, span)}>
                {[name, short].find((word) => pixels > word.length * LETTER_WIDTH + 8)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
});

function Reading({ spans }: LimitRow): ReactNode {
  const { pointer, axis } = useGroup();
  const span = useStore(pointer, ({ cursor }) => (cursor === undefined ? undefined : spanAt(spans, cursor)));
  if (!span) return null;
  const { name, meaning } = CAUSE_WORDS[span.cause];
  return (
    <span className="chart-reading chart-reading-long">
      {name}, {formatTime(axis, span.from)} to {formatTime(axis, span.to)}: {meaning}
    </span>
  );
}

/** A state timeline of what holds a queue back. The legend and the readout follow the first row. */
export function LimitStrip({ rows, caption }: { rows: readonly LimitRow[]; caption?: string }): ReactNode {
  const { range, axis } = useGroup();
  const [asTable, setAsTable] = useState(false);
  const figure = useRef<HTMLElement>(null);
  const spans = rows[0]?.spans ?? [];
  const held = new Map(timeByCause(spans, range));
  const causes = new Set(rows.flatMap((row) => timeByCause(row.spans, range).map(([cause]) => cause)));
  const describe = (time: number): string => {
    const span = spanAt(spans, time);
    return span ? CAUSE_WORDS[span.cause].name : 'no data';
  };
  const tableRows = (): string[][] =>
    rows.flatMap(({ label, spans: all }) =>
      all
        .filter(({ from, to }) => to > range.from && from < range.to)
        .map(({ from, to, cause }) => [
          formatTime(axis, from),
          formatTime(axis, to),
          `${CAUSE_WORDS[cause].name}${label ? ` (${label})` : ''}`,
        ]),
    );
  const save = (): void => void (figure.current && saveImage(figure.current, 'Limited by'));
  return (
    <figure ref={figure} className="chart" aria-label="Limited by">
      <figcaption className="chart-head">
        <span className="chart-title">Limited by</span>
        <span className="chart-caption">{caption}</span>
        <Reading spans={spans} />
        <span className="chart-tools" data-unsaved>
          <ToolButton label="Limited by: table" icon={Table2} pressed={asTable} onClick={() => setAsTable(!asTable)} />
          <ToolButton label="Limited by: save as image" icon={ImageDown} disabled={asTable} onClick={save} />
        </span>
      </figcaption>
      <ul className="legend">
        {[...causes].map((cause) => (
          <li key={cause} className="legend-entry" title={CAUSE_WORDS[cause].meaning}>
            <span className={`swatch swatch-box cause-${cause}`} />
            <span className="legend-label">{CAUSE_WORDS[cause].name}</span>
            {held.has(cause) && <span className="legend-value">{formatDuration(held.get(cause) ?? 0)}</span>}
          </li>
        ))}
      </ul>
      {asTable ? (
        <TextTable title="Limited by" heads={['From', 'To', 'Limited by']} rows={tableRows()} />
      ) : (
        <div className="chart-body strip">
          {rows.map((row) => (
            <Row key={row.label ?? ''} {...row} />
          ))}
          <Crosshair label="Limited by" describe={describe} />
        </div>
      )}
    </figure>
  );
}
