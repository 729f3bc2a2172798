const WANTED = /\.(tf|tfvars|tfstate|json|ya?ml|xml|sh|bash|env|txt|csv)$/i;
const LOCK_FILE = /[.-]lock\.(json|yaml)$/;

/** Whether to look inside a folder met while reading a whole folder. Hidden ones hold caches, such as .terraform. */
export const isFolderToImport = (name: string): boolean =>
  !name.startsWith('.') && name !== 'node_modules' && name !== 'vendor';

/** Whether to read a file met in a folder. One that the user names is always read. */
export const isFileToImport = (name: string): boolean => WANTED.test(name) && !LOCK_FILE.test(name);
