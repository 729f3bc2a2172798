import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { BUILT_CLI } from '../scripts/serve-build.mjs';

const rampwise = (args, input?) =>
  spawnSync(process.execPath, [BUILT_CLI, ...args.split(' ')], {
    encoding: 'utf8',
    input: input && JSON.stringify(input),
  });

const plan = (rate, more = {}) => ({
  version: 1,
  duration: '20m',
  queues: [{ id: 'q', target: 't', start: 'warm', rateLimits: { maxDispatchesPerSecond: 10 } }],
  targets: [{ id: 't' }],
  traffic: [{ kind: 'steady', queue: 'q', rate }],
  ...more,
});

test('the exit status tells a pass from a failure from bad input', () => {
  expect(rampwise('simulate -', plan(5))).toMatchObject({ status: 0, stdout: expect.stringMatching(/^PASSES/) });
  expect(rampwise('simulate -', plan(20))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('backlog-growing'),
  });
  expect(rampwise('simulate -', plan(-1))).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^standard input, line 1, traffic\[0\].rate/),
  });
  expect(rampwise('simulate missing.yaml')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/missing.yaml: There is no such file/),
  });
  expect(rampwise('simulate - --profile slw')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/slow, typical, fast/),
  });
});

test('--profile all fails when only one profile does', () => {
  // From cold, 100 tasks at up to 10 a second take about 30 s from 1/s and about 65 s from 0.1/s.
  const cold = plan(0, { queues: [{ id: 'q', target: 't', backlog: 100 }], objectives: { finishBy: 50 } });
  expect(rampwise('simulate -', cold).status).toBe(0);
  const { status, stdout } = rampwise('simulate - --profile all --json', cold);
  expect([status, JSON.parse(stdout).profiles.slow.verdict]).toEqual([1, 'fail']);
});

test('a solved plan and its link can be piped onward', () => {
  const solved = JSON.parse(rampwise('solve - --json', plan(20)).stdout);
  const link = rampwise('link -', solved).stdout.trim();
  expect(rampwise(`simulate ${link} --profile all`).status).toBe(0);
});

test('a name in a plan cannot drive the terminal', () => {
  expect(rampwise('simulate -', { ...plan(5), '\u001b[2Jkey': 1 }).stderr).not.toContain('\u001b');
});

test('every command has help with an example', () => {
  const commands = [...rampwise('--help').stdout.matchAll(/^ {2}([a-z-]+) (?:\[options\]| )/gm)].map(
    ([, name]) => name,
  );
  expect(commands).toEqual(
    expect.arrayContaining(['serve', 'import', 'simulate', 'solve', 'export', 'link', 'schema']),
  );
  for (const name of commands)
    expect(rampwise(`${name} --help`).stdout).toMatch(new RegExp(`Examples?:[^]*rampwise ${name}`));
  expect(rampwise('--version').stdout.trim()).toBe(manifest.version);
});
