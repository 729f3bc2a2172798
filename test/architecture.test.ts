import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Lowest first. A folder may import those on earlier rows, and none on its own. */
const LAYERS = {
  'packages/engine/src': [
    ['limits.ts'],
    ['base'],
    ['policy'],
    ['traffic', 'result'],
    ['objectives'],
    ['plan'],
    ['model'],
    ['formulas', 'import'],
    ['record', 'map'],
    ['queue'],
    ['exact', 'flow'],
    ['judge'],
    ['simulate'],
    ['what-if'],
    ['solve', 'export', 'check'],
    ['playbooks', 'diagnose'],
    ['production'],
    ['jobs'],
    ['index.ts', 'dispatch.ts', 'library'],
  ],
  'apps/api/src': [
    ['assets.ts', 'problem.ts', 'other-site.ts'],
    ['terraform-parser.ts', 'google'],
    ['live'],
    ['pool', 'google-access.ts'],
    ['job-routes.ts'],
    ['app.ts'],
    ['server.ts'],
    ['index.ts'],
  ],
  'apps/cli/src': [
    ['exit.ts', 'arguments.ts', 'compiler.ts', 'input.ts'],
    ['print'],
    ['config-files.ts', 'plan-file.ts'],
    ['commands'],
    ['main.ts'],
  ],
  'apps/web/src': [['zod-setup.ts', 'ui'], ['state'], ['api', 'charts'], ['features'], ['app'], ['main.tsx']],
};

function sourcesIn(folder) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((path) => /\.tsx?$/.test(path) && !/\.test\.|(^|[\\/])testing[\\/]/.test(path))
    .map((path) => {
      const text = readFileSync(join(ROOT, folder, path), 'utf8');
      const imports = [...text.matchAll(/(?:^(?:import|export|\}) [^;'"`]*?from |^import |\bimport\()'([^']+)'/gm)].map(
        ([, name]) => name,
      );
      return { path, text, imports };
    });
}

test.each(Object.entries(LAYERS))('imports in %s run one way', (folder, layers) => {
  const layerOf = (path) => layers.findIndex((row) => row.includes(path.split(sep)[0]));
  const unitOf = (path) =>
    path
      .split(sep)
      .slice(0, path.startsWith('features') ? 2 : 1)
      .join(sep);
  const faults = sourcesIn(folder).flatMap(({ path, imports }) => {
    if (layerOf(path) < 0) return [`${path} is in no layer`];
    const local = imports
      .filter((name) => name.startsWith('.') && !name.endsWith('package.json'))
      .map((name) => relative('.', join(dirname(path), name)));
    return local
      .filter((other) => unitOf(other) !== unitOf(path) && !(layerOf(other) >= 0 && layerOf(other) < layerOf(path)))
      .map((other) => `${path} imports ${other}`);
  });
  expect(faults).toEqual([]);
});

test('the engine does no I/O and reads no clock', () => {
  const impure =
    /from 'node:|\bDate\.now\(|new Date\(\)|\bperformance\.|\bMath\.random\(|\bset(?:Timeout|Interval)\(|\bfetch\(|\bconsole\.\w+\(/;
  expect(
    sourcesIn('packages/engine/src')
      .filter(({ text }) => impure.test(text))
      .map(({ path }) => path),
  ).toEqual([]);
});

test('only charts/ uses Recharts, and the page takes nothing but types from the API', () => {
  const faults = sourcesIn('apps/web/src').filter(
    ({ path, imports, text }) =>
      (imports.includes('recharts') && !path.startsWith('charts')) ||
      /^import (?!type )[^;]*'@rampwise\/api/m.test(text),
  );
  expect(faults.map(({ path }) => path)).toEqual([]);
});
