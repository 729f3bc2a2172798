import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** The built command; RAMPWISE_DIST names a build made with --out. */
export const BUILT_CLI = join(
  process.env.RAMPWISE_DIST ?? fileURLToPath(new URL('../dist', import.meta.url)),
  'cli.js',
);

/** Starts `rampwise serve` on a free loopback port, for tests and benchmarks. */
export async function serveBuild(flags = [], cli = BUILT_CLI) {
  const child = spawn(process.execPath, [cli, 'serve', '--port', '0', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    const stop = async () => {
      child.kill();
      await exited;
    };
    if (url) return { url, stop };
  }
  throw new Error('rampwise serve ended without printing its address.');
}
