import type { Parser } from 'web-tree-sitter';
import { assetPath } from './assets.ts';

let loading: Promise<Parser> | undefined;

async function load(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ locateFile: () => assetPath('web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(assetPath('tree-sitter-terraform.wasm')));
}

/** The parser that the importer takes from its caller, since the engine reads no files. Loaded on first use. */
export function loadTerraformParser(): Promise<Parser> {
  loading ??= load();
  return loading;
}
