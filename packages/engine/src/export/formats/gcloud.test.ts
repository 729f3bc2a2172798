import { describe, expect, test } from 'vitest';
import { changeFlags } from '../commands/queue-flags.ts';
import { exportPlan } from '../export-plan.ts';
import { placedPlan, update } from '../testing/plans.ts';
import { runCommands, spoken } from '../testing/stub-gcloud.ts';

const gcloud = (parts, options = {}) => exportPlan(placedPlan(parts), { to: 'gcloud', ...options });
const callsOf = (parts, env = {}) => spoken(runCommands(gcloud(parts).text, env).calls);
const created = (parts, options = {}) =>
  runCommands(gcloud(parts, options).text).calls.flatMap((call) => (call[2] === 'create' ? [call[3]] : []));

describe('the queues as at time 0', () => {
  const queue = {
    rateLimits: { maxDispatchesPerSecond: 4.8, maxConcurrentDispatches: 0, maxBurstSize: 2 },
    retryConfig: { maxAttempts: -1, maxRetryDuration: '1h30m', minBackoff: '250ms' },
    dispatchDeadline: '30s',
    start: 'cold',
  };

  test('a missing queue is created, with durations in seconds and no flag for the burst or the deadline', () => {
    expect(callsOf({ queue, events: [update(10, { rateLimits: { maxDispatchesPerSecond: 9 } })] })).toEqual([
      'describe q',
      'create q --max-dispatches-per-second=4.8 --max-attempts=-1 --max-retry-duration=5400s --min-backoff=0.25s',
    ]);
  });

  test('a queue that exists has what the plan leaves out cleared, and is resumed', () => {
    expect(callsOf({ queue }, { QUEUES_EXIST: '1' })).toEqual([
      'describe q',
      'update q --max-dispatches-per-second=4.8 --clear-max-concurrent-dispatches --max-attempts=-1 --max-retry-duration=5400s --min-backoff=0.25s --clear-max-backoff --clear-max-doublings',
      'resume q',
    ]);
  });

  test('a queue that starts paused is paused before it is updated, and after it is created', () => {
    const verbs = (env) => callsOf({ queue: { ...queue, start: 'paused' } }, env).map((call) => call.split(' ')[0]);
    expect(verbs({ QUEUES_EXIST: '1' })).toEqual(['describe', 'pause', 'update']);
    expect(verbs({})).toEqual(['describe', 'create', 'pause']);
  });

  test('the script itself opens with the settings that it clears', () => {
    const { text, warnings } = gcloud({ queue });
    expect(warnings[0]).toMatch(/^q \(max-concurrent-dispatches, max-backoff, max-doublings\): .* defaults/);
    expect(text.split('\n')[2]).toBe(`# WARNING: '${warnings[0]}'`);
  });

  test('a queue in use keeps what the plan leaves out, as in the runbook', () => {
    const parts = { queue: { start: 'warm', rateLimits: { maxDispatchesPerSecond: 5 } } };
    expect(callsOf(parts, { QUEUES_EXIST: '1' })[1]).toBe('update q --max-dispatches-per-second=5');
    expect(gcloud(parts).warnings.join()).toContain('maxConcurrentDispatches 1000');
  });

  test('only an exact export takes away routing, credentials and logging', () => {
    const flags = (exact) => runCommands(gcloud({}, { exact }).text, { QUEUES_EXIST: '1' }).calls[1];
    for (const name of ['http-uri-override', 'http-oidc-service-account-email-override', 'log-sampling-ratio']) {
      expect(flags(true)).toContain(`--clear-${name}`);
      expect(flags(false)).not.toContain(`--clear-${name}`);
    }
  });

  test('it warns of the burst, the deadline, the 0 and the long retries', () => {
    const warnings = gcloud({ queue: { ...queue, retryConfig: {} } }).warnings.join('\n');
    for (const part of ['2 becomes about 10', 'dispatch deadline', 'reads 0 as unset', '100 attempts over 3 d 13 h'])
      expect(warnings).toContain(part);
  });

  test('without a location nothing runs until LOCATION is set', () => {
    const { text } = gcloud({ location: undefined });
    expect(runCommands(text)).toMatchObject({ calls: [], status: 1, stderr: expect.stringContaining('LOCATION') });
    expect(runCommands(text, { LOCATION: 'asia-east1' }).calls[1]).toContain('--location=asia-east1');
  });
});

describe('groups', () => {
  test('a loop keeps leading zeros, and digits beyond a million', () => {
    expect(created({ queue: { count: 3, names: { prefix: 'mail', first: 99 } } })).toEqual([
      'mail0099',
      'mail0100',
      'mail0101',
    ]);
    expect(created({ queue: { count: 3, names: { first: 12_345_678 } } })).toEqual([
      'q12345678',
      'q12345679',
      'q12345680',
    ]);
  });

  test("interleaved names are those of Google's guide", () => {
    const queues = [
      { id: 'queue', count: 6, target: 't' },
      { id: 'extra', count: 3, target: 't', interleaves: 'queue' },
    ];
    expect(created({ queues }, { queue: 'extra' })).toEqual(['queue0000a', 'queue0002a', 'queue0004a']);
  });

  test('a thousand queues take no more lines than three', () => {
    const lines = (count) => gcloud({ queue: { count } }).text.split('\n').length;
    expect(lines(1000)).toBe(lines(3));
  });

  test('a name that looks like a flag is given in full', () => {
    expect(created({ queue: { id: '--help' } })).toEqual(['projects/demo/locations/us-east1/queues/--help']);
  });
});

describe("gcloud's quirks", () => {
  const headerOverrides = [{ header: { key: 'X-A', value: 'b' } }];
  const oidcToken = { serviceAccountEmail: 'a@b.c', audience: 'one' };

  test('headers never travel alone, since gcloud would drop them', () => {
    expect(
      changeFlags({ httpTarget: { httpMethod: 'PUT' } }, { httpTarget: { httpMethod: 'PUT', headerOverrides } }),
    ).toEqual(['--http-method-override=PUT', "--http-header-override='X-A: b'"]);
    expect(changeFlags({}, { httpTarget: { headerOverrides } })[0]).toBe(
      '--http-method-override=HTTP_METHOD_UNSPECIFIED',
    );
  });

  test('a new audience repeats its account, and a token is cleared whole', () => {
    expect(
      changeFlags({ httpTarget: { oidcToken } }, { httpTarget: { oidcToken: { ...oidcToken, audience: 'two' } } }),
    ).toEqual(['--http-oidc-service-account-email-override=a@b.c', '--http-oidc-token-audience-override=two']);
    expect(changeFlags({ httpTarget: { oidcToken } }, {})).toEqual([
      '--clear-http-oidc-service-account-email-override',
      '--clear-http-oidc-token-audience-override',
    ]);
  });

  test('create never gets both kinds of routing', () => {
    const calls = callsOf({ queue: { appEngineRoutingOverride: { service: 's' }, httpTarget: { httpMethod: 'PUT' } } });
    expect(calls[1]).toBe('create q --http-method-override=PUT');
    expect(calls[2]).toMatch(/^update q .*--routing-override=service:s/);
  });
});
