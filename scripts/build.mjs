// Builds everything that ships into dist/. --out picks another folder, and --no-web leaves out the dashboard and the library.
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const { values } = parseArgs({ options: { out: { type: 'string' }, 'no-web': { type: 'boolean' } } });
const out = values.out ? resolve(values.out) : join(root, 'dist');

if (!values.out) rmSync(out, { recursive: true, force: true });
mkdirSync(join(out, 'web'), { recursive: true });

/** Zod's messages in sixty other languages are never shown, and every command would have to parse them. */
const englishZod = {
  name: 'english-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export { default as en } from './en.js';" })),
};

await build({
  absWorkingDir: root,
  entryPoints: {
    cli: 'apps/cli/src/main.ts',
    worker: 'apps/api/src/pool/worker.ts',
    'trial-worker': 'apps/api/src/pool/trial-worker.ts',
  },
  outdir: out,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Inlines constants, which bundling would otherwise turn into variables that the exact driver's loop must load.
  minifySyntax: true,
  // Piscina starts its threads from its own files, so it cannot be bundled.
  external: ['piscina'],
  plugins: [englishZod],
  // Bundled CommonJS libraries still call require for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});

const { resolve: locate } = createRequire(join(root, 'packages/engine/package.json'));
for (const file of [
  'web-tree-sitter/web-tree-sitter.wasm',
  '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-terraform.wasm',
]) {
  copyFileSync(locate(file), join(out, file.split('/').at(-1)));
}

if (values.out) {
  // Makes the folder runnable where it is.
  writeFileSync(join(out, 'package.json'), JSON.stringify({ type: 'module', bin: { rampwise: 'cli.js' } }));
  rmSync(join(out, 'node_modules'), { force: true });
  symlinkSync(join(root, 'node_modules'), join(out, 'node_modules'), 'junction');
}

if (!values['no-web']) {
  await (await import('./build-library.mjs')).buildLibrary(root, out);
  const vite = await import('vite');
  await vite.build({
    root: join(root, 'apps/web'),
    logLevel: 'warn',
    build: { outDir: join(out, 'web'), emptyOutDir: true },
  });
}
