export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Joins paths into one spelling, with no `.` or `..` that can be resolved. The current folder is empty. */
export function joinPath(...paths: string[]): string {
  const steps: string[] = [];
  for (const step of paths.join('/').split('/')) {
    if (step === '..' && steps.length && steps.at(-1) !== '..') steps.pop();
    else if (step && step !== '.') steps.push(step);
  }
  return steps.join('/');
}

export const folderOf = (path: string): string => joinPath(path, '..');
