import { fileURLToPath } from 'node:url';
import { type Browser, chromium } from '@playwright/test';
import { encodePlan, formatNumber, type Plan } from '@rampwise/engine';
import { build } from 'esbuild';
import { ensureChromium, QUIET_FLAGS } from '../scripts/chromium.mjs';
import { serveBuild } from '../scripts/serve-build.mjs';
import { median, type Row, type Section } from './section.ts';

const WARM_UP_EDITS = 4;
const TIMED_EDITS = 9;
const VIEWPORT = { width: 1440, height: 900 };

const rampTo = (peakRate: number, startRate: number, count: number): Plan => ({
  version: 1,
  duration: '100m',
  queues: [{ id: 'launch', count, target: 'service' }],
  targets: [{ id: 'service', errorRate: 0.01 }],
  traffic: [{ kind: 'ramp', queue: 'launch', startRate, growth: 0.5, every: '5m', peakRate }],
});

const CASES = [
  { name: 'one queue at 100/s', peakRate: 100, plan: rampTo(100, 10, 1) },
  { name: '2,000 queues at 740,000/s', peakRate: 740_000, plan: rampTo(740_000, 500, 2000) },
];

interface Edit {
  answered: number;
  redrawn: number;
  drawings: { curves: unknown[][] }[];
}

/** A file of redraw/ as a script that leaves its exports in `globalThis.probe`. */
async function probeScript(file: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`redraw/${file}`, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    globalName: 'exported',
    footer: { js: 'globalThis.probe = exported; undefined' },
  });
  return outputFiles[0]?.text ?? '';
}

/** Types a new peak rate again and again, each time into a page at rest. No two are alike, so no result is cached. */
async function editDashboard(
  browser: Browser,
  url: string,
  { plan, peakRate }: (typeof CASES)[number],
): Promise<Edit[]> {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(`${url}#plan=${encodePlan(plan)}`);
  await page.locator('.series').first().waitFor();
  await page.evaluate(await probeScript('dashboard.ts'));
  const edits: Edit[] = [];
  for (let i = 1; i <= WARM_UP_EDITS + TIMED_EDITS; i++) {
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
    await page.evaluate('globalThis.edit = probe.timeNextEdit(); undefined');
    await page.getByLabel('Peak rate').fill(String(peakRate - (i * peakRate) / 100));
    edits.push(await page.evaluate<Edit>('edit'));
  }
  await page.close();
  return edits;
}

async function drawPlainly(browser: Browser, edits: Edit[]): Promise<number[]> {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.evaluate(await probeScript('plain-charts.tsx'));
  const times: number[] = [];
  for (const { drawings } of edits) times.push(await page.evaluate(`probe.timeDrawing(${JSON.stringify(drawings)})`));
  await page.close();
  return times;
}

async function measureCase(browser: Browser, url: string, subject: (typeof CASES)[number]): Promise<Row[]> {
  const edits = await editDashboard(browser, url, subject);
  const typical = (times: number[]): number => median(times.slice(WARM_UP_EDITS));
  const plain = typical(await drawPlainly(browser, edits));
  const points = typical(edits.map(({ drawings }) => drawings.flatMap(({ curves }) => curves.flat()).length));
  const row = (what: string, time: number): Row => ({
    what: `${what}, ${subject.name}`,
    measured: `${time.toFixed(0)} ms`,
    beside: `Recharts alone, the same ${formatNumber(points)} points: ${plain.toFixed(0)} ms`,
    ratio: (time / plain).toFixed(1),
  });
  return [
    row('Keystroke to painted charts', typical(edits.map(({ redrawn }) => redrawn))),
    row('Of that, from the answer on', typical(edits.map(({ redrawn, answered }) => redrawn - answered))),
  ];
}

export const section: Section = {
  title: 'From an edit to the charts in view, with three profiles simulated',
  async measure() {
    const browser = await chromium.launch({ executablePath: ensureChromium(), args: QUIET_FLAGS });
    const server = await serveBuild();
    try {
      const rows: Row[] = [];
      for (const subject of CASES) rows.push(...(await measureCase(browser, server.url, subject)));
      return rows;
    } finally {
      await Promise.all([browser.close(), server.stop()]);
    }
  },
};
