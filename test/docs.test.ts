import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readPlan } from '@rampwise/engine/plan-text';
import { afterAll, describe, expect, test } from 'vitest';
import { BUILT_CLI } from '../scripts/serve-build.mjs';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : [])),
];
const FENCE = /^( *)```(\w*)\n([\s\S]*?)^ *```$/gm;

const textOf = (page) => (existsSync(join(ROOT, page)) ? readFileSync(join(ROOT, page), 'utf8') : '');
const proseOf = (page) => textOf(page).replace(FENCE, '');

const blocksOf = (page, language) =>
  [...textOf(page).matchAll(FENCE)]
    .filter(([, , named]) => named === language)
    .map(([, indent, , code]) => code.replace(new RegExp(`^${indent}`, 'gm'), ''));

const commandsOf = (page) =>
  blocksOf(page, 'sh')
    .flatMap((code) => code.replaceAll('\\\n', '').split('\n'))
    .filter((line) => line.startsWith('rampwise '));

/** As GitHub makes them. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, i) => {
    const earlier = slugs.slice(0, i).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function brokenLinksOf(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)|\bsrc(?:set)?="([^"]+)"/g)]
    .map(([, link, source]) => link ?? source)
    .filter((link) => !/^[a-z]+:/.test(link))
    .filter((link) => {
      const [path, anchor] = decodeURIComponent(link).split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
}

/** Every call reports its own status, since a pipeline keeps only one. */
const PRELUDE = 'rampwise() { "$NODE" "$CLI" "$@"; local status=$?; echo "[exit $status]" >&2; return $status; }';

function run(command, cwd) {
  for (const word of ['examples', ...command.split(/[\s'"=<>|]+/)]) {
    if (/^\w/.test(word) && existsSync(join(ROOT, word)))
      cpSync(join(ROOT, word), join(cwd, word), { recursive: true, force: false });
  }
  const env = { ...process.env, NODE: process.execPath, CLI: BUILT_CLI };
  return new Promise((resolve) => {
    const child = execFile(
      'bash',
      ['-o', 'pipefail', '-c', `${PRELUDE}\n${command}`],
      { cwd, env, maxBuffer: 2 ** 28 },
      (error, _, stderr) => resolve({ status: error ? error.code : 0, stderr }),
    );
    child.stdin.end();
  });
}

// Pages run side by side. A page's commands run in order in one folder, so one may read what another wrote.
describe.concurrent.each(PAGES)('%s', (page) => {
  const folder = mkdtempSync(join(tmpdir(), 'rampwise-docs-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  test('its links resolve', () => {
    expect(textOf(page)).not.toBe('');
    expect(brokenLinksOf(page)).toEqual([]);
  });

  const plans = blocksOf(page, 'yaml').filter((code) => /^(#.*\n)*version: 1\b/.test(code));
  for (const [index, plan] of plans.entries())
    test(`plan ${index + 1} is valid`, () => expect(readPlan(plan).version).toBe(1));

  for (const command of commandsOf(page)) {
    test.sequential(command, async () => {
      expect(command, 'A command that never ends belongs in a text block.').not.toMatch(/^rampwise serve(?! --help)/);
      const { status, stderr } = await run(command, folder);
      expect([0, 1], stderr).toContain(status);
      expect(stderr).toMatch(/\[exit [01]\]/);
      expect(stderr).not.toMatch(/\[exit (?![01]\])|^\s+at .*:\d+|^bash: /m);
    });
  }
});
