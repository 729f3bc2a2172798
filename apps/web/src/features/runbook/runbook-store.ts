import type { ExportFormat } from '@rampwise/engine/export';
import { create } from 'zustand';

const HOUR_MS = 3_600_000;

/** As a `datetime-local` input holds it, but in UTC. */
const nextHour = (): string => new Date(Math.ceil(Date.now() / HOUR_MS) * HOUR_MS).toISOString().slice(0, 16);

interface RunbookChoices {
  view: 'steps' | 'exports';
  /** Empty while there is none. */
  start: string;
  format: ExportFormat;
  table: 'series' | 'split';
  /** Empty for all of them. */
  queue: string;
}

/** Kept outside the tab, so that a visit to another tab loses nothing. */
export const useRunbookChoices = create<RunbookChoices>(() => ({
  view: 'steps',
  start: nextHour(),
  format: 'gcloud',
  table: 'series',
  queue: '',
}));
