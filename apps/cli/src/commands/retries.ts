import type { Command } from 'commander';

export function addRetries(_program: Command): void {}
