/** What one import accepts. Each is above real use, and bounds the time or memory that it can take. */
export const IMPORT_LIMITS = {
  files: 2000,
  /** Over all files. `terraform show -json` lists every resource, so it may take all of this. */
  characters: 10_000_000,
  /** Of any other file. */
  fileCharacters: 2_000_000,
  queues: 20_000,
  /** Of blocks, expressions, references, modules and function calls. */
  depth: 200,
  /** Expressions evaluated, commands followed and values made, over the whole import. */
  steps: 5_000_000,
  /** Of one computed string. */
  textLength: 1_000_000,
  /** Listed one by one; the rest are counted. */
  notes: 200,
} as const;
