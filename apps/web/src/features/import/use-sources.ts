import type { ImportFile } from '@rampwise/engine/import';
import { useCallback, useEffect, useState } from 'react';
import { useView } from '../../state/view-store.ts';
import { readFiles } from './read-files.ts';

export interface Sources {
  files: ImportFile[];
  /** Why the files last chosen were not added. */
  error?: Error;
  add(chosen: File[]): void;
  keep(files: ImportFile[]): void;
}

/** The files chosen in the dialog or dropped anywhere on the page. One of the same name replaces the earlier. */
export function useSources(): Sources {
  const [state, setState] = useState<Pick<Sources, 'files' | 'error'>>({ files: [] });
  const add = useCallback((chosen: File[]): void => {
    readFiles(chosen).then(
      (read) =>
        setState(({ files }) => ({
          files: [...new Map([...files, ...read].map((file) => [file.name, file])).values()],
        })),
      (error: Error) => setState(({ files }) => ({ files, error })),
    );
  }, []);
  const dropped = useView((view) => view.droppedFiles);
  useEffect(() => {
    if (dropped.length) add(dropped);
  }, [dropped, add]);
  return { ...state, add, keep: (files) => setState({ files }) };
}
