import { planJsonSchema } from '@rampwise/engine';
import type { Command } from 'commander';
import { examples, ignoredJsonOption } from '../arguments.ts';
import { print } from '../print/output.ts';

export function addSchema(program: Command): void {
  program
    .command('schema')
    .description("print the plan format's JSON Schema, for editors")
    .addOption(ignoredJsonOption())
    .addHelpText('after', examples('rampwise schema > plan.schema.json'))
    .action(() => print(JSON.stringify(planJsonSchema(), null, 2)));
}
