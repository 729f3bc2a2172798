// Installs the locked dependencies unless they are there already.
import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (path) => (existsSync(root + path) ? statSync(root + path).mtimeMs : -1);

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  // The flags undo what a surrounding `npm install -g` puts in the environment. No dependency needs its scripts.
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--dry-run=false'];
  execFileSync(process.execPath, [process.env.npm_execpath, 'ci', ...flags], { cwd: root, stdio: ['ignore', 2, 2] });
}
