import { Command } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { addRetries } from './retries.ts';
import { addSplit } from './split.ts';

function run(line) {
  const [out, err] = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  const program = new Command().exitOverride();
  addRetries(program);
  addSplit(program);
  program.parse(line.split(' '), { from: 'user' });
  return { stdout: out.mock.calls.join(''), stderr: err.mock.calls.join('') };
}

afterEach(() => vi.restoreAllMocks());

it('retries says that 3 attempts with a minute of retrying are 13', () => {
  const { stdout } = run('retries --max-attempts 3 --max-retry-duration 1m --min-backoff 5s --max-backoff 5s');
  expect(stdout).toMatch(/really 13/);
  expect(stdout).toMatch(/13 +5 s +60 s +capped\n$/);
});

it('retries counts latency, and says that 0 is read as the default', () => {
  const { stdout, stderr } = run('retries --max-attempts 3 --min-backoff 1s --max-doublings 0 --latency 2s --json');
  expect(JSON.parse(stdout).attempts.map(({ at }) => at)).toEqual([0, 3, 7]);
  expect(stderr).toMatch(/--max-doublings is its default, 16/);
});

it('split takes its precision from the platform, and marks 1% to 2%', () => {
  expect(run('split --rate 100000 --share 0.5 --platform cloudRun').stdout).toMatch(/ 2% .*\+100% +over the rule/);
});

it.each([
  ['retries --min-backoff 2h', /longer than --max-backoff/],
  ['split --rate 1000 --share 50', /--share: .*0\.5 is half/],
  ['split --rate 100,000 --share 1', /plain number/],
  ['split --rate 1000 --share 1 --platform cloudRun --precision 1', /cannot be used with/],
])('refuses %s', (line, message) => {
  expect(() => run(line)).toThrow(message);
});
