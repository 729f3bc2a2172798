#!/usr/bin/env node
import { InputError } from '@rampwise/engine';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addCompare } from './commands/compare.ts';
import { addDiagnose } from './commands/diagnose.ts';
import { addExport } from './commands/export.ts';
import { addImport } from './commands/import.ts';
import { addLink } from './commands/link.ts';
import { addMargins } from './commands/margins.ts';
import { addRehearse } from './commands/rehearse.ts';
import { addRetries } from './commands/retries.ts';
import { addSchema } from './commands/schema.ts';
import { addServe } from './commands/serve.ts';
import { addSimulate } from './commands/simulate.ts';
import { addSolve } from './commands/solve.ts';
import { addSplit } from './commands/split.ts';
import { addSweep } from './commands/sweep.ts';
import { Exit } from './exit.ts';
import { note } from './print/output.ts';

const program = new Command('rampwise')
  .description(
    'Will your Cloud Tasks queues and their targets survive the launch? If not, what is the fastest safe plan?',
  )
  .version(manifest.version)
  .showHelpAfterError('Add --help for the options and examples.')
  .exitOverride()
  .addHelpText(
    'after',
    `
Examples:
  gcloud tasks queues describe emails | rampwise import - > plan.yaml
  rampwise simulate plan.yaml --profile all
  rampwise solve plan.yaml > safe.yaml
  rampwise export safe.yaml --to runbook

PLAN is a YAML or JSON file, - for standard input, or a share link.
Exit status: 0 done, 1 the plan fails or has no solution, 2 bad input, 3 a fault in Rampwise.`,
  );

for (const add of [
  addServe,
  addImport,
  addSimulate,
  addSolve,
  addCompare,
  addMargins,
  addSweep,
  addExport,
  addDiagnose,
  addRehearse,
  addRetries,
  addSplit,
  addLink,
  addSchema,
])
  add(program);

// A reader such as `head` may leave early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : Exit.ourFault),
);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? Exit.done : Exit.badInput;
  } else if (error instanceof InputError) {
    note(error.message);
    process.exitCode = Exit.badInput;
  } else {
    console.error('Rampwise failed through a fault of its own. Please report it with the input.\n', error);
    process.exitCode = Exit.ourFault;
  }
}
