/** A chart as it was drawn: its size, and the points of each of its curves. */
export interface Drawing {
  width: number;
  height: number;
  curves: { x: number; y: number }[][];
}

/** Resolves once the browser has painted whatever is now in the document. */
export const painted = (): Promise<void> => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
