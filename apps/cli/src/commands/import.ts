import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Finding, formatCount, formatNumber, InputError, type PlanQueue, valueAt } from '@rampwise/engine';
import type { Imported, ImportFile } from '@rampwise/engine/import';
import { type Command, InvalidArgumentError } from 'commander';
import { examples, PLAN_HELP } from '../arguments.ts';
import { loadPlan, readText, sourceName } from '../input.ts';
import { note, noteProblems, print, printJson } from '../print/output.ts';
import { findingText } from '../print/result.ts';
import { table } from '../print/table.ts';

type Importer = typeof import('@rampwise/engine/import');

interface Options {
  set?: Record<string, string>;
  into?: string;
  fold?: boolean;
  json?: boolean;
}

const FINDINGS_PER_RULE = 3;

const COLUMNS = {
  '>Rate/s': 'rateLimits.maxDispatchesPerSecond',
  '>Burst': 'rateLimits.maxBurstSize',
  '>Concurrent': 'rateLimits.maxConcurrentDispatches',
  '>Attempts': 'retryConfig.maxAttempts',
  '>Retry for': 'retryConfig.maxRetryDuration',
  '>Min backoff': 'retryConfig.minBackoff',
  '>Max backoff': 'retryConfig.maxBackoff',
  '>Doublings': 'retryConfig.maxDoublings',
};

function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('Expected NAME=VALUE, as in var.rate=50.');
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) };
}

/** Links are not followed, so a folder cannot lead in a circle. */
async function* pathsIn(folder: string, importer: Importer): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => {
    throw new InputError({ file: folder, message: 'This folder cannot be read. Check its permissions.' });
  });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && importer.isFolderToImport(entry.name)) yield* pathsIn(path, importer);
    else if (importer.isFileToImport(entry.name) && (await stat(path).catch(() => undefined))?.isFile()) yield path;
  }
}

async function readSources(sources: string[], importer: Importer): Promise<ImportFile[]> {
  const { characters, files: mostFiles } = importer.IMPORT_LIMITS;
  const files: ImportFile[] = [];
  let size = 0;
  for (const source of sources) {
    if (/^https?:\/\/|#plan=/.test(source)) {
      files.push({ name: 'the link', text: source });
      continue;
    }
    const isFolder = source !== '-' && (await stat(source).catch(() => undefined))?.isDirectory();
    for await (const path of isFolder ? pathsIn(source, importer) : [source]) {
      const text = await readText(path, characters);
      size += text.length;
      if (files.push({ name: sourceName(path), text }) <= mostFiles && size <= characters) continue;
      const message = `This passes the limit of ${formatNumber(mostFiles)} files or ${formatNumber(characters)} characters. Name only the folder that defines your queues.`;
      throw new InputError({ file: source, message });
    }
  }
  return files;
}

function previewText({ plan, queues, sources }: Imported): string {
  const byId = new Map(plan.queues.map((queue): [string, PlanQueue] => [queue.id, queue]));
  const rows = queues.map(({ id, change, defaults, unresolved }) => {
    const queue = byId.get(id);
    const mark = (field: string): string => (unresolved.includes(field) ? '?' : defaults.includes(field) ? '*' : ' ');
    const cells = Object.values(COLUMNS).map((field) => `${valueAt(queue, field)}${mark(field)}`);
    return [
      queue?.count ? `${id} (${formatCount(queue.count, 'queue')})` : id,
      ...cells,
      change + (queue?.start === 'paused' ? ', paused' : ''),
    ];
  });
  const formats = [...new Set(sources.map(({ format }) => format))].join(', ');
  const legend = `* not stated, so the default${queues.some(({ unresolved }) => unresolved.length) ? '   ? waits for a value' : ''}`;
  return `Read ${formatCount(sources.length, 'file')} (${formats}).\n\n${table(['Queue', ...Object.keys(COLUMNS), ''], rows)}\n${legend}\n`;
}

/** Queues made from one template share their faults, so a rule's later findings are only listed. */
function findingsText(findings: Finding[]): string[] {
  return [...new Set(findings.map(({ rule }) => rule))].flatMap((rule) => {
    const own = findings.filter((finding) => finding.rule === rule);
    const rest = own.slice(FINDINGS_PER_RULE).map(({ subject }) => subject);
    const more = rest.length ? [`${formatNumber(rest.length)} more of this kind, for ${rest.join(', ')}.`] : [];
    return [...own.slice(0, FINDINGS_PER_RULE).map((finding) => findingText(finding)), ...more];
  });
}

async function runImport(sources: string[], { set, into, fold, json }: Options): Promise<void> {
  const [importer, { loadTerraformParser }, { configFindings }, { writePlan }] = await Promise.all([
    import('@rampwise/engine/import'),
    import('@rampwise/api/terraform-parser'),
    import('@rampwise/engine/simulate'),
    import('@rampwise/engine/plan-text'),
  ]);
  const files = await readSources(sources, importer);
  const base = into === undefined ? undefined : await loadPlan(into);
  const imported = await importer.importConfig(files, {
    values: set,
    into: base,
    fold,
    terraformParser: loadTerraformParser,
  });
  if (!json && !imported.opened) note(previewText(imported));
  noteProblems(importer.importWarnings(imported));
  const [open] = imported.unresolved;
  if (open) note(`Give each open value like this: --set '${open.name.replaceAll("'", "'\\''")}=VALUE'`);
  for (const { first, last, count } of fold ? [] : imported.foldable)
    note(`note: ${first} to ${last} are ${formatNumber(count)} identical queues, which --fold makes one group.`);
  for (const text of findingsText(configFindings(imported.plan))) note(`\n${text}`);
  if (json) printJson(imported.plan);
  else print(writePlan(imported.plan).trimEnd());
}

export function addImport(program: Command): void {
  program
    .command('import')
    .description('turn queue.yaml, gcloud output, Terraform, scripts and more into a plan')
    .argument('<files...>', 'files or folders, recognised by content; - for standard input')
    .option('--set <name=value>', 'give a value that the files leave open (repeatable)', assignment)
    .option('--into <plan>', `update the queues of this plan and keep its traffic and targets: ${PLAN_HELP}`)
    .option('--fold', 'turn numbered, identical queues into groups')
    .option('--json', 'print the plan as JSON in place of YAML')
    .addHelpText(
      'after',
      examples(
        'rampwise import queue.yaml > plan.yaml',
        'gcloud tasks queues list --location=us-central1 --format=yaml | rampwise import - --fold',
        'rampwise import infra/ --set var.env=prod --into plan.yaml > updated.yaml',
      ),
    )
    .action(runImport);
}
