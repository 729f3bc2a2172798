import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// One write per call, so that parallel calls do not mix. Arguments end in a unit separator and calls in a record one.
const STUB = `#!/bin/sh
printf '%s\\036' "$(printf '%s\\037' "$@")" >&3
[ "$3" != describe ] || [ -n "$QUEUES_EXIST" ]
`;

/** Runs commands under bash in an empty folder. Gives the arguments of each gcloud call, and what else happened. */
export function runCommands(commands, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'rampwise-'));
  try {
    writeFileSync(join(folder, 'gcloud'), STUB);
    chmodSync(join(folder, 'gcloud'), 0o755);
    const { output, status } = spawnSync('bash', ['--norc', '-c', `sleep() { gcloud sleep "$1"; }\n${commands}`], {
      cwd: folder,
      env: { PATH: `${folder}:${process.env.PATH}`, ...env },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      input: '\n'.repeat(100),
      encoding: 'utf8',
    });
    const calls = output[3]
      .split('\x1e')
      .slice(0, -1)
      .map((call) => call.split('\x1f').slice(0, -1));
    const files = readdirSync(folder).filter((name) => name !== 'gcloud');
    return { calls, status, stdout: output[1], stderr: output[2], files };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Each call as one line, without the words that every call has. */
export const spoken = (calls) =>
  calls.map((call) =>
    call.filter((word) => !/^(tasks|queues|--project=demo|--location=us-east1)$/.test(word)).join(' '),
  );
