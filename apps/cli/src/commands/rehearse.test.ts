import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BUILT_CLI } from '../../../../scripts/serve-build.mjs';

function rehearse(target, ...flags) {
  const plan = {
    version: 1,
    duration: '1h',
    queues: [{ id: 'q', target: 't', start: 'warm', backlog: 50, retryConfig: { maxAttempts: 2 } }],
    targets: [{ id: 't', latency: { kind: 'constant', value: '5ms' }, ...target }],
  };
  const input = JSON.stringify(plan);
  return spawnSync(process.execPath, [BUILT_CLI, 'rehearse', '-', ...flags], { encoding: 'utf8', input });
}

test('it prints the live result as JSON, the comparison beside it, and exits 1 when tasks are dropped', () => {
  const { status, stdout, stderr } = rehearse({ errorRate: 1 }, '--scale', '5', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ method: 'live', totals: { created: 10, attempts: 20, dropped: 10 } });
  expect(stderr).toMatch(/Attempts +20 +20/);
  expect(status).toBe(1);
});

test('a handler on another host is refused with the flag to use', () => {
  expect(rehearse({}, '--target', 't=https://prod.test/?a=b')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--allow-target prod.test'),
  });
});
