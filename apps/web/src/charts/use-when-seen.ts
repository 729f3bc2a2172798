import { type RefObject, useEffect, useLayoutEffect, useState } from 'react';

/** Long enough for the charts in view to be painted first, and for the next keystroke to make the work needless. */
const QUIET_MS = 400;

const waiting = new Set<() => void>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** One chart to a task, so that input is never kept waiting for long. */
function drawNext(): void {
  const [draw] = waiting;
  if (!draw) return;
  waiting.delete(draw);
  draw();
  timer = setTimeout(drawNext, 30);
}

/**
 * Follows `value` at once while the element is on screen, and otherwise when the page has gone quiet. Undefined
 * until the element is first drawn.
 */
export function useWhenSeen<Value>(element: RefObject<HTMLElement | null>, value: Value): Value | undefined {
  const [seen, setSeen] = useState(false);
  const [drawn, setDrawn] = useState<Value>();

  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    setSeen(box.getBoundingClientRect().top < window.innerHeight);
    const observer = new IntersectionObserver((entries) => setSeen(entries.at(-1)?.isIntersecting ?? false));
    observer.observe(box);
    return () => observer.disconnect();
  }, [element]);

  if (seen && drawn !== value) setDrawn(value);

  useEffect(() => {
    if (drawn === value) return;
    const draw = (): void => setDrawn(value);
    waiting.add(draw);
    clearTimeout(timer);
    timer = setTimeout(drawNext, QUIET_MS);
    return () => void waiting.delete(draw);
  }, [drawn, value]);

  return drawn;
}
