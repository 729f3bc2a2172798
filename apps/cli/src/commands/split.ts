import type { Command } from 'commander';

export function addSplit(_program: Command): void {}
