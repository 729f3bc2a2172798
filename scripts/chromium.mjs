import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';
import which from 'which';

export const PLAYWRIGHT = fileURLToPath(import.meta.resolve('@playwright/test/cli'));

/** Keeps the browser from calling its maker's servers. */
export const QUIET_FLAGS = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const onPath = (name) => which.sync(name, { nothrow: true }) ?? undefined;
const succeeds = (command, ...args) =>
  spawnSync(command, args, { stdio: ['ignore', 2, 2], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
    .status === 0;

/** The browser named by CHROMIUM_PATH, or one on PATH, or Playwright's own. */
export function findChromium() {
  const installed = ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
  return process.env.CHROMIUM_PATH || installed || [chromium.executablePath()].find(existsSync);
}

/** As `findChromium`, installing one if need be: Debian's package where we may, otherwise Playwright's. */
export function ensureChromium() {
  if (!findChromium() && onPath('apt-get') && process.getuid?.() === 0) {
    succeeds('apt-get', 'update');
    succeeds('apt-get', 'install', '-y', '--no-install-recommends', 'chromium');
  }
  if (!findChromium()) succeeds(process.execPath, PLAYWRIGHT, 'install', '--no-shell', 'chromium');
  const path = findChromium();
  if (!path) throw new Error('Chromium could not be installed. Install it yourself, or set CHROMIUM_PATH.');
  return path;
}
