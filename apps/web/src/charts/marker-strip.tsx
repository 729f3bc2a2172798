import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { GUTTER, useGroup } from './chart-group.tsx';
import { Crosshair, placeSpan } from './crosshair.tsx';
import type { Marker } from './series.ts';
import { formatTime, shareOf } from './time-axis.ts';
import './strips.css';

const REACH_PIXELS = 8;
const LEAST_LABEL_PIXELS = 40;
const MOST_NAMED = 4;

function nameAll(markers: readonly Marker[]): string {
  const labels = [...new Set(markers.map(({ label }) => label))];
  const more = labels.length - MOST_NAMED;
  return labels.slice(0, MOST_NAMED).join('; ') + (more > 0 ? `; and ${more} more` : '');
}

/** Names the group's markers, which every chart draws as bare lines. A name that does not fit shows at the cursor. */
export function MarkerStrip({ title = 'Events' }: { title?: string }): ReactNode {
  const group = useGroup();
  const { markers, axis, range, width, pointer } = group;
  const plotWidth = width - GUTTER.left - GUTTER.right;
  const xOf = (time: number): number => Math.round(shareOf(axis, range, Math.max(range.from, time)) * plotWidth);
  const inView = markers
    .filter(({ at, until = at }) => until >= range.from && at <= range.to)
    .toSorted((a, b) => a.at - b.at);
  const describe = (time: number): string => {
    const reach = Math.max(REACH_PIXELS, plotWidth / 200);
    const near = inView.filter(({ at, until = at }) => xOf(time) >= xOf(at) - reach && xOf(time) <= xOf(until) + reach);
    return near[0] ? `${formatTime(axis, near[0].at)} ${nameAll(near)}` : '';
  };
  const reading = useStore(pointer, ({ cursor }) => (cursor === undefined ? '' : describe(cursor)));
  if (markers.length === 0) return null;

  const byPixel = new Map<number, Marker[]>();
  for (const marker of inView) byPixel.set(xOf(marker.at), [...(byPixel.get(xOf(marker.at)) ?? []), marker]);
  const xs = [...byPixel.keys()];
  return (
    <figure className="chart" aria-label={title}>
      <figcaption className="chart-head">
        <span className="chart-title">{title}</span>
        <span className="chart-reading chart-reading-long">{reading}</span>
      </figcaption>
      <div className="chart-body strip">
        <div className="strip-track" aria-hidden>
          {inView.map(
            ({ at, until, label }) =>
              until !== undefined && (
                <div
                  key={`${at} ${until} ${label}`}
                  className="marker-length"
                  style={placeSpan(group, { from: at, to: until })}
                />
              ),
          )}
          {xs.map((x, i) => {
            const room = (xs[i + 1] ?? plotWidth + GUTTER.right) - x - 4;
            return (
              <div key={x} className="marker-flag" style={{ left: x, maxWidth: Math.max(1, room) }}>
                {room >= LEAST_LABEL_PIXELS && nameAll(byPixel.get(x) ?? [])}
              </div>
            );
          })}
        </div>
        <Crosshair label={title} describe={(time) => describe(time) || 'nothing here'} />
      </div>
    </figure>
  );
}
