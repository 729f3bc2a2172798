import { createContext, type ReactNode, useContext, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { createStore, type StoreApi } from 'zustand';
import type { Marker, TimeRange } from './series.ts';
import { fitZoom, type TimeAxis } from './time-axis.ts';
import './chart-group.css';

/** Pixels left and right of every plot, so that all charts of a group line up. */
export const GUTTER = { left: 56, right: 16 } as const;

/** What changes with every move of the pointer. Only legends and overlays subscribe, so that no path is redrawn. */
export interface Pointer {
  cursor?: number;
  /** The span being dragged. */
  selection?: TimeRange;
}

export interface Group {
  axis: TimeAxis;
  whole: TimeRange;
  /** What is in view. */
  range: TimeRange;
  zoomed: boolean;
  zoomTo: (zoom: TimeRange | undefined) => void;
  width: number;
  markers: readonly Marker[];
  highlight?: TimeRange;
  atRest: 'peak' | 'latest';
  pointer: StoreApi<Pointer>;
}

const GroupContext = createContext<Group | undefined>(undefined);

export function useGroup(): Group {
  const group = useContext(GroupContext);
  if (!group) throw new Error('A chart must be inside a ChartGroup.');
  return group;
}

export interface ChartGroupProps extends TimeRange {
  axis?: TimeAxis;
  /** With `onZoom`, the caller holds the zoom; without, the group does. */
  zoom?: TimeRange;
  onZoom?: (zoom: TimeRange | undefined) => void;
  markers?: readonly Marker[];
  /** Tinted on every chart. */
  highlight?: TimeRange;
  /** What legends read while there is no cursor. Default `peak`. */
  atRest?: Group['atRest'];
  children: ReactNode;
}

/** Keeps a value's identity while its content is the same, so that callers can pass literals. */
function useSteady<Value>(value: Value): Value {
  const [steady, setSteady] = useState(value);
  if (JSON.stringify(steady) === JSON.stringify(value)) return steady;
  setSteady(value);
  return value;
}

/** Charts and strips that share one time axis, crosshair and zoom. */
export function ChartGroup(props: ChartGroupProps): ReactNode {
  const { from, to, onZoom, atRest = 'peak', children } = props;
  const [ownZoom, setOwnZoom] = useState<TimeRange>();
  const [pointer] = useState(() => createStore<Pointer>(() => ({})));
  const [width, setWidth] = useState(0);
  const element = useRef<HTMLDivElement>(null);
  const setZoom = useRef(onZoom);

  useLayoutEffect(() => {
    setZoom.current = onZoom;
  });
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const measure = (): void => setWidth((known) => box.clientWidth || known);
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(box);
    return () => observer.disconnect();
  }, []);

  const axis = useSteady<TimeAxis>(props.axis ?? { kind: 'elapsed' });
  const whole = useSteady({ from, to: to > from ? to : from + 1 });
  const zoom = useSteady(fitZoom(axis, onZoom ? props.zoom : ownZoom, whole));
  const markers = useSteady(props.markers ?? []);
  const highlight = useSteady(props.highlight);
  const group = useMemo<Group>(
    () => ({
      axis,
      whole,
      range: zoom ?? whole,
      zoomed: zoom !== undefined,
      zoomTo: (next) => (setZoom.current ?? setOwnZoom)(fitZoom(axis, next, whole)),
      width,
      markers,
      highlight,
      atRest,
      pointer,
    }),
    [axis, whole, zoom, width, markers, highlight, atRest, pointer],
  );
  return (
    <div ref={element} className="chart-group">
      {width > 0 && <GroupContext value={group}>{children}</GroupContext>}
    </div>
  );
}
