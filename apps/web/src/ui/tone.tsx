import { CircleCheck, CircleX, Info, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';

export type Tone = 'pass' | 'warn' | 'fail' | 'info';

/** Each tone has its own shape, so that colour is never the only cue. */
const ICONS = { pass: CircleCheck, warn: TriangleAlert, fail: CircleX, info: Info };

export function ToneIcon({ tone, size = 16 }: { tone: Tone; size?: number }): ReactElement {
  const Icon = ICONS[tone];
  return <Icon className="tone-icon" data-tone={tone} size={size} aria-hidden />;
}
