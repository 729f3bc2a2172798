import type { Command } from 'commander';

export function addRehearse(_program: Command): void {}
