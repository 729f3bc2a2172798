import type { DiagnoseRequest, Observed, ReadOptions } from '@rampwise/engine/diagnose';
import { create } from 'zustand';

export type Typed = Observed & Pick<DiagnoseRequest, 'drainIn' | 'targetLimit'>;

/** What the user has given. It outlives a change of tab, and is never part of the link or of browser storage. */
interface Case {
  source: 'paste' | 'plan';
  config: string;
  /** The queue chosen, where there are several. */
  queue?: string;
  typed: Typed;
  /** The text of fields that cannot be read. */
  unreadable: Partial<Record<keyof Typed, string>>;
  files: { id: number; file: File }[];
  csvValues?: ReadOptions['csvValues'];
  /** The moment to explain, where the user has picked one. */
  at?: number;
}

export const useCase = create<Case>(() => ({ source: 'paste', config: '', typed: {}, unreadable: {}, files: [] }));

export function setTyped<Name extends keyof Typed>(name: Name, value: Typed[Name], unreadableText?: string): void {
  useCase.setState(({ typed, unreadable }) => ({
    typed: { ...typed, [name]: value },
    unreadable: { ...unreadable, [name]: unreadableText },
  }));
}

let lastFileId = 0;

export function addFiles(added: File[]): void {
  const numbered = added.map((file) => ({ id: ++lastFileId, file }));
  useCase.setState(({ files }) => ({ files: [...files, ...numbered], at: undefined }));
}

export function removeFile(id: number): void {
  useCase.setState(({ files }) => ({ files: files.filter((each) => each.id !== id), at: undefined }));
}
