/** One measurement, beside what it is compared with in the same run. */
export interface Row {
  what: string;
  measured: string;
  beside: string;
  ratio: string;
}

/** Each section file exports one of these as `section`; `npm run bench -- NAME` runs it alone. */
export interface Section {
  title: string;
  measure(): Promise<Row[]>;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
