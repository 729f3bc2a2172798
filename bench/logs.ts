import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatDuration } from '@rampwise/engine';
import { LOG_FORMATS, responseEntry } from '../packages/engine/src/diagnose/testing/export-files.ts';
import type { Row, Section } from './section.ts';

const inRepository = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
const CLI = join(process.env.RAMPWISE_DIST ?? inRepository('dist'), 'cli.js');
const CONFIG = inRepository('packages/engine/src/diagnose/samples/describe.txt');
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const MEGABYTE = 1e6;
const BATCH = 500;
const ENTRIES_A_SECOND = 50;

type Format = keyof typeof LOG_FORMATS;

interface Cost {
  seconds: number;
  peakMegabytes: number;
}

/** Newest first, as gcloud writes them. */
function writeLog(path: string, format: Format, megabytes: number): void {
  let entries = 0;
  appendFileSync(path, format === 'json' ? '[' : '');
  while (statSync(path).size < megabytes * MEGABYTE) {
    const batch = Array.from({ length: BATCH }, (_, i) =>
      responseEntry({ at: 86_400 - (entries + i) / ENTRIES_A_SECOND, seconds: 1.5 + (i % 11) / 10, delay: 300 }),
    );
    const text = LOG_FORMATS[format](batch);
    appendFileSync(path, format === 'json' ? `${entries ? ',' : ''}${text.trim().slice(1, -1)}` : text);
    entries += BATCH;
  }
  appendFileSync(path, format === 'json' ? ']' : '');
}

function costOf(...args: string[]): Cost {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return {
    seconds: (performance.now() - started) / 1000,
    peakMegabytes: (Number(stderr.trim().split('\n').at(-1)) * 1024) / MEGABYTE,
  };
}

const describe = ({ seconds, peakMegabytes }: Cost): string =>
  `${formatDuration(seconds)}, ${Math.round(peakMegabytes)} MB peak`;

const compare = (what: string, measured: Cost, label: string, beside: Cost): Row => ({
  what,
  measured: describe(measured),
  beside: `${label}: ${describe(beside)}`,
  ratio: `${(measured.seconds / beside.seconds).toFixed(1)}× the time, ${(measured.peakMegabytes / beside.peakMegabytes).toFixed(2)}× the memory`,
});

function rowsFor(format: Format, folder: string): Row[] {
  const diagnose = (megabytes: number): Cost & { path: string } => {
    const path = join(folder, `${megabytes}.${format}`);
    writeLog(path, format, megabytes);
    return { path, ...costOf(CLI, 'diagnose', '--config', CONFIG, '--data', path, '--json') };
  };
  const [small, large] = [diagnose(10), diagnose(100)];
  const what = `Diagnose a 100 MB log, ${format}`;
  const rows = [compare(what, large, '10 MB', small)];
  if (format === 'json') {
    const whole = costOf('-e', 'JSON.parse(require("node:fs").readFileSync(process.argv[1], "utf8"))', large.path);
    rows.push(compare(what, large, 'JSON.parse of the whole file', whole));
  }
  return rows;
}

export const section: Section = {
  title: 'Log exports',
  async measure() {
    const folder = mkdtempSync(join(tmpdir(), 'rampwise-logs-'));
    try {
      return (Object.keys(LOG_FORMATS) as Format[]).flatMap((format) => rowsFor(format, folder));
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};
