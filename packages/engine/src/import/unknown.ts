export interface Place {
  file: string;
  line?: number;
}

/** Something that the files leave open, and that the user can give under its name. */
export interface Need {
  name: string;
  reason: string;
  place: Place;
}

const MOST_NEEDS = 20;

/** `var.stage` becomes `STAGE`, which nobody mistakes for part of a real name. */
const placeholder = ({ name }: Need): string => (/(\w+)\W*$/.exec(name.slice(-100))?.[1] ?? 'unknown').toUpperCase();

/** A value that cannot be worked out until its needs are given. */
export class Unknown {
  readonly needs: Need[];
  /** The text so far, with a placeholder for each open part. */
  readonly sketch: string;

  constructor(needs: Need[], sketch?: string) {
    this.needs = [...new Map(needs.map((need) => [need.name, need])).values()].slice(0, MOST_NEEDS);
    this.sketch = sketch ?? this.needs.slice(0, 1).map(placeholder).join('');
  }
}

export function joinText(parts: (string | Unknown)[]): string | Unknown {
  const needs = parts.flatMap((part) => (part instanceof Unknown ? part.needs : []));
  const text = parts.map((part) => (part instanceof Unknown ? part.sketch : part)).join('');
  return needs.length ? new Unknown(needs, text) : text;
}

/** Names a piece of code so that it fits on one line and to the left of the `=` of NAME=VALUE. */
export const codeName = (code: string): string =>
  code
    .slice(0, 300)
    .replace(/[\s=]+/g, ' ')
    .trim()
    .slice(0, 100);
