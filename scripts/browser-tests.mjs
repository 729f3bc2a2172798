// Runs the browser tests against the last build, installing Chromium first if there is none.
import { spawnSync } from 'node:child_process';
import { ensureChromium, PLAYWRIGHT } from './chromium.mjs';

ensureChromium();
process.exitCode =
  spawnSync(process.execPath, [PLAYWRIGHT, 'test', ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
