export const PLAYBOOK_LIMITS = {
  /** Of one pasted answer. */
  pastedCharacters: 1_000_000,
  /** As many as a plan holds. */
  taskNames: 1000,
  tasksPerSecond: 1_000_000,
  queues: 10_000,
  tasks: 1e10,
} as const;
