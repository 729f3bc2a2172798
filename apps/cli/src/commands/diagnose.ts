import { stat, writeFile } from 'node:fs/promises';
import { InputError, LIMITS } from '@rampwise/engine';
import type { Observed, QueueConfig, ReadOptions, Telemetry } from '@rampwise/engine/diagnose';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, durationArgument, examples, numberArgument } from '../arguments.ts';
import { readChunks, readText, sourceName } from '../input.ts';
import { note, noteProblems, print, printJson } from '../print/output.ts';
import { withProgress } from '../print/progress.ts';

interface Flags extends Observed {
  config: string;
  queue?: string;
  data?: string[];
  csvValues?: ReadOptions['csvValues'];
  at?: number;
  drainIn?: number;
  targetLimit?: number;
  savePlan?: string;
  json?: boolean;
}

const rateArgument = numberArgument(0, LIMITS.tasksPerSecond);

function momentArgument(text: string): number {
  const at = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*(Z|UTC|[+-]\d\d:?\d\d)$/i.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(at)) throw new InvalidArgumentError('Expected a time with its zone, such as 2026-03-14T03:05Z.');
  return at / 1000;
}

async function loadConfig(path: string, name: string | undefined): Promise<QueueConfig> {
  const [{ IMPORT_LIMITS, importConfig, importWarnings }, { pickQueue }, { loadTerraformParser }] = await Promise.all([
    import('@rampwise/engine/import'),
    import('@rampwise/engine/diagnose'),
    import('@rampwise/api/terraform-parser'),
  ]);
  const files = [{ name: sourceName(path), text: await readText(path, IMPORT_LIMITS.characters) }];
  const read = (values?: Record<string, string>): ReturnType<typeof importConfig> =>
    importConfig(files, { values, terraformParser: loadTerraformParser });
  let imported = await read();
  if (name && imported.unresolved.some((value) => value.name === 'name')) imported = await read({ name });
  // What an import assumes about targets and traffic plays no part in a diagnosis.
  noteProblems(
    importWarnings({ ...imported, notes: imported.notes.filter(({ kind, file }) => file || kind !== 'assumed') }),
  );
  return pickQueue(imported, name);
}

async function loadTelemetry(paths: string[], options: ReadOptions): Promise<Telemetry> {
  const { readTelemetry } = await import('@rampwise/engine/diagnose');
  // A file that cannot be measured is reported when it is read.
  const sizes = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  const total = sizes.reduce((sum, size) => sum + size, 0);
  return withProgress('Reading', (onProgress) => {
    let read = 0;
    async function* counted(path: string): AsyncGenerator<Uint8Array> {
      for await (const chunk of readChunks(path)) {
        yield chunk;
        read += chunk.length;
        if (total) onProgress(Math.min(1, read / total));
      }
    }
    return readTelemetry(
      paths.map((path) => ({ name: sourceName(path), chunks: counted(path) })),
      options,
    );
  });
}

async function run(flags: Flags): Promise<void> {
  const { config, queue, data = [], csvValues, at, drainIn, targetLimit, savePlan, json, ...observed } = flags;
  if ([config, ...data].filter((path) => path === '-').length > 1)
    throw new InputError('Standard input can be read only once. Give the other files by name.');
  if (at !== undefined && !data.length) throw new InputError('--at picks a minute of exported data. Add --data.');
  const [{ diagnose, parseDiagnoseRequest }, picked] = await Promise.all([
    import('@rampwise/engine/diagnose'),
    loadConfig(config, queue),
  ]);
  const telemetry = data.length
    ? await loadTelemetry(data, { ...picked, queue: picked.queue.id, csvValues })
    : undefined;
  const diagnosis = diagnose(parseDiagnoseRequest({ ...picked, observed, telemetry, at, drainIn, targetLimit }));
  noteProblems(diagnosis.notes);
  if (json) printJson(diagnosis);
  else print((await import('../print/diagnosis.ts')).diagnosisText(diagnosis));
  if (!savePlan) return;
  if (!diagnosis.plan) throw new InputError('No plan was saved: it needs the depth or the creation rate.');
  const { writePlan } = await import('@rampwise/engine/plan-text');
  await writeFile(savePlan, writePlan(diagnosis.plan), { flag: 'wx' }).catch(({ code }: NodeJS.ErrnoException) => {
    const message =
      code === 'EEXIST' ? 'This file exists. Name a new one.' : `This cannot be written (${code}). Check the path.`;
    throw new InputError({ file: savePlan, message });
  });
  note(`Saved the plan as ${savePlan}.`);
}

export function addDiagnose(program: Command): void {
  program
    .command('diagnose')
    .description('say why a real queue is slow, and what fixes it')
    .requiredOption(
      '--config <file>',
      'output of "gcloud tasks queues describe", or any file that import reads; - for standard input',
    )
    .option('--queue <id>', 'the queue, where the configuration has several or names none')
    .option(
      '--data <file>',
      'Monitoring JSON, Metrics Explorer CSV, or logs as JSON, JSON Lines or YAML (repeatable)',
      collect,
    )
    .option('--dispatch-rate <per-second>', 'attempts, retries included', rateArgument)
    .option('--create-rate <per-second>', 'tasks arriving', rateArgument)
    .option('--latency <duration>', 'the mean time of an attempt', durationArgument)
    .option('--depth <tasks>', 'tasks in the queue', numberArgument(0, LIMITS.tasks, { whole: true }))
    .option('--error-share <share>', 'of attempts that fail; 0.05 is 5%', numberArgument(0, 1))
    .option('--error-status <code>', 'the HTTP status of most failures', numberArgument(300, 599, { whole: true }))
    .option('--active-for <duration>', 'since the queue was created, resumed or last idle', durationArgument)
    .option('--drain-in <duration>', 'how soon the backlog should be gone (default: 30m)', durationArgument)
    .option(
      '--target-limit <requests>',
      'the most that the target can take at once',
      numberArgument(1, 1e7, { whole: true }),
    )
    .option(
      '--at <time>',
      'the minute of the data to explain (default: its end, or else its longest incident)',
      momentArgument,
    )
    .addOption(
      new Option('--csv-values <kind>', 'for CSV files of whole numbers: per second or per row').choices([
        'rates',
        'counts',
      ]),
    )
    .option('--save-plan <file>', 'write what was observed as a plan')
    .option('--json', 'print the whole diagnosis as JSON')
    .addHelpText(
      'after',
      examples(
        'rampwise diagnose --config queue.txt --dispatch-rate 50 --latency 2s --error-share 0 --create-rate 120 --depth 252000',
        'rampwise diagnose --config queue.txt --data attempts.json --data depth.json --data logs.json --save-plan plan.yaml',
        'rampwise diagnose --config queue.txt    (prints the commands that fetch those files)',
      ),
    )
    .action(run);
}
