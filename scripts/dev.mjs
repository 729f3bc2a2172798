// Serves the dashboard with hot reload, in front of an API that restarts when its source changes.
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';

const root = fileURLToPath(new URL('..', import.meta.url));
const apiPort = process.env.RAMPWISE_PORT ?? '8551';

mkdirSync(`${root}dist/web`, { recursive: true });
const api = spawn(
  process.execPath,
  [
    fileURLToPath(import.meta.resolve('tsx/cli')),
    'watch',
    '--clear-screen=false',
    'apps/cli/src/main.ts',
    'serve',
    '--port',
    apiPort,
  ],
  { cwd: root, stdio: ['ignore', 'ignore', 'inherit'] },
);
process.on('exit', () => api.kill());

process.env.RAMPWISE_API = `http://127.0.0.1:${apiPort}`;
const page = await createServer({ root: `${root}apps/web`, server: { host: '127.0.0.1' } });
await page.listen();
page.printUrls();
