// Runs in an empty page: Recharts as its documentation uses it, with nothing of ours around it.
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Line, LineChart, XAxis, YAxis } from 'recharts';
import { type Drawing, painted } from './paint.ts';

const root = createRoot(document.body.appendChild(document.createElement('div')));

/** Milliseconds from new data to its paint. */
export async function timeDrawing(drawings: Drawing[]): Promise<number> {
  const start = performance.now();
  flushSync(() =>
    root.render(
      [...drawings.entries()].map(([place, { width, height, curves }]) => (
        <LineChart key={place} width={width} height={height}>
          <XAxis type="number" dataKey="x" />
          <YAxis type="number" />
          {[...curves.entries()].map(([order, points]) => (
            <Line key={order} data={points} dataKey="y" dot={false} isAnimationActive={false} />
          ))}
        </LineChart>
      )),
    ),
  );
  let [last, end, quietFrames] = ['', start, 0];
  while (quietFrames++ < 3) {
    await painted();
    const [now, markup] = [performance.now(), document.body.innerHTML];
    if (markup !== last) [last, end, quietFrames] = [markup, now, 0];
  }
  return end - start;
}
