import type { Command } from 'commander';

export function addDiagnose(_program: Command): void {}
