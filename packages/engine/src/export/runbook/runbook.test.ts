import { describe, expect, test } from 'vitest';
import { steady } from '../../testing/plans.ts';
import { randomPlan } from '../../testing/random-plan.ts';
import { runbookMarkdown } from '../formats/markdown.ts';
import { placedPlan, split, update } from '../testing/plans.ts';
import { runCommands, spoken } from '../testing/stub-gcloud.ts';
import { buildRunbook } from './runbook.ts';
import { runbookSchema } from './schema.ts';
import { momentTexts } from './wording.ts';

const runbookOf = (parts, start?) => buildRunbook(placedPlan(parts), { start });
const timed = ({ steps }) => steps.filter(({ kind }) => kind !== 'prepare' && kind !== 'check');
const run = (command) => spoken(runCommands(command, { QUEUES_EXIST: '1' }).calls);
/** Every call that the timed steps make, after its time. */
const callsOf = (runbook) =>
  timed(runbook).flatMap(({ at, command = '' }) => run(command).map((call) => `${at} ${call}`));
const reading = (step, wanted) => step.expect.readings.find(({ measure }) => measure === wanted);
const rate = (maxDispatchesPerSecond) => ({ rateLimits: { maxDispatchesPerSecond } });
const event = (kind, at, more = {}) => ({ kind, at, queue: 'q', ...more });

describe('a queue that is in use', () => {
  const prepared = (queue) => runbookOf({ queue: { start: 'warm', ...queue } }).steps[1];

  test('keeps the settings that the plan leaves out, and the step says what was assumed of them', () => {
    const { command, notes } = prepared(rate(4.8));
    expect(run(command)).toEqual(['describe q', 'update q --max-dispatches-per-second=4.8', 'resume q']);
    expect(notes[0]).toMatch(/maxConcurrentDispatches 1000 and the default retry policy of 100 attempts/);
    expect(run(prepared({}).command)).toEqual(['describe q', 'resume q']);
  });

  test('gets a stated retry policy whole, since a duration left over would outlast its attempts', () => {
    expect(run(prepared({ retryConfig: { maxAttempts: 17 } }).command)[1]).toBe(
      'update q --max-attempts=17 --clear-max-retry-duration --clear-min-backoff --clear-max-backoff --clear-max-doublings',
    );
  });
});

describe('the preparation', () => {
  test("records only the step's own queues, and its undo restores them exactly", () => {
    const [record, step] = runbookOf({ queue: { count: 12 } }).steps;
    const { calls, files } = runCommands(record.command);
    const filter = new RegExp(/^--filter=name~"(.*)"$/.exec(calls[0].find((word) => word.startsWith('--filter')))[1]);
    const ids = ['q0000', 'q0011', 'q0012', 'q00110', 'my-q0000'];
    expect(ids.filter((id) => filter.test(`projects/p/locations/l/queues/${id}`))).toEqual(['q0000', 'q0011']);
    expect(step.undo.command).toMatch(new RegExp(`^rampwise import ${files[0]} .* --exact `));
  });

  test('does not resume a queue whose update failed', () => {
    const failing = 'gcloud() { command gcloud "$@" && [ "$3" != update ]; }';
    const verbs = run(`${failing}\n${runbookOf({ queue: rate(5) }).steps[1].command}`).map(
      (call) => call.split(' ')[0],
    );
    expect(verbs).toEqual(['describe', 'update']);
  });

  test('sends nobody to queue.yaml without saying that it pauses other queues', () => {
    const { notes } = runbookOf({ queue: { rateLimits: { maxBurstSize: 3 } } }).steps[1];
    expect(notes.join()).toContain('pauses every running queue');
  });
});

describe('events', () => {
  test("an undo that clears what may be the queue's own setting says so", () => {
    const undo = (start) => timed(runbookOf({ queue: { start }, events: [update(10, rate(5))] }))[0].undo.text;
    expect(undo('warm')).toContain('clears max-dispatches-per-second. If before-q.yaml');
    expect(undo('cold')).toBe('Put the settings back.');
  });

  test('a purge through xargs promises no question, since gcloud takes the end of its input for a yes', () => {
    const purge = (count) => timed(runbookOf({ queue: { count }, events: [event('purge', 5)] }))[0];
    expect(purge(2).notes[0]).toContain('asks once');
    expect(purge(40)).toMatchObject({
      command: expect.stringContaining('xargs'),
      notes: [expect.stringContaining('does not ask')],
    });
  });

  test('an update has an undo, and its end is a step that puts back what was there', () => {
    const runbook = runbookOf({
      queue: rate(50),
      events: [update(10, { ...rate(5), retryConfig: { maxAttempts: 3 } }, { until: 20 })],
    });
    expect(callsOf(runbook)).toEqual([
      '10 update q --max-dispatches-per-second=5 --max-attempts=3',
      '20 update q --max-dispatches-per-second=50 --clear-max-attempts',
    ]);
    expect(run(timed(runbook)[0].undo.command)).toEqual([
      'update q --max-dispatches-per-second=50 --clear-max-attempts',
    ]);
  });

  test('a part of a group gets its own names, and parts that differ get their own undo', () => {
    const events = [update(10, rate(5), { part: { first: 1, count: 2 } }), update(20, rate(9)), event('pause', 30)];
    const steps = timed(runbookOf({ queue: { count: 4 }, events }));
    const names = (command) => run(command).map((call) => call.split(' ')[1]);
    expect(steps.map(({ command }) => names(command))).toEqual([
      ['q0001', 'q0002'],
      ['q0000', 'q0003'],
      ['q0001', 'q0002'],
      ['q0000', 'q0001', 'q0002', 'q0003'],
    ]);
    expect(steps[1].undo.command).toContain('--clear-max-dispatches-per-second');
    expect(steps[2].undo.command).toContain('--max-dispatches-per-second=5');
  });

  test('an outage and failing CreateTask calls are no commands, but minimum instances are', () => {
    const capacity = { kind: 'autoscaled', minInstances: 2, maxInstances: 9, concurrencyPerInstance: 80, startup: 1 };
    const events = [
      { kind: 'updateTarget', at: 5, until: 9, target: 't', set: { errorRate: 1 } },
      event('createErrors', 6, { until: 9, errorRate: 0.5 }),
      { kind: 'updateTarget', at: 20, until: 30, target: 't', set: { capacity: { ...capacity, minInstances: 7 } } },
    ];
    const runbook = runbookOf({ target: { capacity }, events });
    expect(timed(runbook).map(({ kind }) => kind)).toEqual(['what-if', 'what-if', 'target', 'target']);
    expect(callsOf(runbook)).toEqual([
      '20 run services update t --region=us-east1 --min=7',
      '30 run services update t --region=us-east1 --min=2',
    ]);
    expect(runbook.steps[2]).toMatchObject({ kind: 'prepare', command: expect.stringContaining('--min=2') });
  });

  test('a queue is never deleted, since its name would be blocked', () => {
    expect(callsOf(runbookOf({ events: [event('recreate', 5)] }))).toEqual(['5 pause q', '5 purge q', '5 resume q']);
  });

  test('too many steps are refused', () => {
    const events = Array.from({ length: 2001 }, (_, i) => event(i % 2 ? 'resume' : 'pause', i / 100));
    expect(() => runbookOf({ events })).toThrow('the limit is 2,000');
    expect(() => runbookOf({ queue: { count: 50_000 }, events: events.slice(0, 21) })).toThrow(
      'the limit is 1,000,000',
    );
  });
});

describe('a change of route', () => {
  const route = { httpTarget: { uriOverride: { host: 'new.example' } } };
  const procedure = (at, flag) => [
    `${at} pause q`,
    `${at} update q ${flag}`,
    `${at} sleep 60`,
    `${at + 60} resume q`,
    `${at + 60} describe q`,
  ];
  const setting = '--http-uri-override=host:new.example';

  test("follows Google's five steps, there and back, and the readings include the pause", () => {
    const runbook = runbookOf({
      duration: 400,
      traffic: [steady(10, { arrivals: 'even' })],
      events: [update(10, route, { until: 200 })],
    });
    expect(callsOf(runbook)).toEqual([...procedure(10, setting), ...procedure(200, '--clear-http-uri-override')]);
    expect(reading(timed(runbook)[0], 'depth').after.high).toBeCloseTo(600, -1);
    expect(runbook.warnings[0]).toContain('adds that pause');
    expect(runbook.findings.map(({ rule }) => rule)).not.toContain('routing-without-pause');
  });

  test("keeps the plan's own pause, and puts off a resume that comes too soon", () => {
    const within = (resumeAt) =>
      runbookOf({ duration: 200, events: [update(10, route), event('pause', 10), event('resume', resumeAt)] });
    expect(callsOf(within(70))).toEqual(procedure(10, setting));
    expect(within(70).warnings.join()).not.toContain('adds that pause');
    expect(callsOf(within(20))).toEqual(procedure(10, setting));
  });

  test('never resumes a queue that the plan leaves paused', () => {
    const calls = callsOf(runbookOf({ duration: 200, queue: { start: 'paused' }, events: [update(10, route)] }));
    expect(calls).toEqual([`10 update q ${setting}`, '10 sleep 60', '70 describe q']);
  });

  test('that comes at the very end still has its resume', () => {
    expect(callsOf(runbookOf({ duration: 30, events: [update(10, route)] }))).toEqual(procedure(10, setting));
  });

  test('previews the URL, and names the clashes with task tokens and CMEK', () => {
    const set = { httpTarget: { ...route.httpTarget, oidcToken: { serviceAccountEmail: 'a@b.c' } } };
    const { notes } = timed(
      runbookOf({ cmek: true, queue: { taskUrl: 'https://old.example/a?b=1' }, events: [update(0, set)] }),
    )[1];
    for (const part of ['goes to https://new.example/a?b=1', "overrides the task's", 'this step will fail'])
      expect(notes.join()).toContain(part);
  });
});

describe('a traffic split', () => {
  const steps = [
    [0, 1],
    [10, 1.55],
    [20, 2.3],
    [30, 100],
  ];
  const splitOn = (platform) => runbookOf({ traffic: [split(steps, { platform })] });

  test('on App Engine has tenths of a percent, and never a share of 0', () => {
    const runbook = splitOn('appEngineCookie');
    const command = (splits) => `app services set-traffic api --splits=${splits} --split-by=cookie --quiet`;
    expect(callsOf(runbook)).toEqual([
      `0 ${command('v2=1,v1=99')}`,
      `10 ${command('v2=1.5,v1=98.5')}`,
      `20 ${command('v2=2.3,v1=97.7')}`,
      `30 ${command('v2=100')}`,
    ]);
    expect(run(timed(runbook)[0].undo.command)).toEqual([command('v1=100')]);
  });

  test('on Cloud Run has whole percents, and its readings are those of the rounded steps', () => {
    const runbook = runbookOf({ traffic: [split(steps, { platform: 'cloudRun', rate: 1000, arrivals: 'even' })] });
    expect(callsOf(runbook).map((call) => call.replace(/ run services update-traffic api .*revisions=/, ' '))).toEqual([
      '0 v2=1,v1=99',
      '20 v2=2,v1=98',
      '30 v2=100',
    ]);
    expect(reading(timed(runbook)[1], 'created').after.high).toBeCloseTo(20, 0);
    expect(runbook.warnings[0]).toContain('1.55% to 1% and 2.3% to 2%');
  });
});

test('ramps and batches are steps in the producer', () => {
  const traffic = [
    { kind: 'ramp', queue: 'q', startRate: 100, growth: 0.5, every: 10, peakRate: 200, until: 40 },
    { kind: 'batch', queue: 'q', tasks: 50, at: 45, rate: 10 },
  ];
  expect(timed(runbookOf({ traffic })).map(({ at, title }) => `${at} ${title}`)).toEqual([
    '0 Start the traffic to q at 100/s',
    '10 Raise the traffic to q to 150/s',
    '20 Raise the traffic to q to 200/s',
    '40 Stop the traffic to q',
    '45 Start creating 50 tasks in q at 10/s',
    '50 Check that the batch for q is all created',
  ]);
});

describe('readings', () => {
  const resumed = {
    duration: '2h',
    queue: { count: 4 },
    traffic: [steady(800)],
    events: [event('pause', 0), event('resume', '45m')],
  };

  test('a pause of 45 minutes at 800/s leaves 2.16 million, which drain at 2,000 less 800 a second', () => {
    const { steps, profiles } = runbookOf(resumed);
    const resume = steps.find(({ title }) => title.startsWith('Resume'));
    expect(profiles.map(({ profile }) => profile)).toEqual(['off']);
    expect(reading(resume, 'depth').before.low / 2_160_000).toBeCloseTo(1, 2);
    expect(resume.expect.at).toBe(50 * 60);
    expect(reading(resume, 'depth').after.high / (2_160_000 - 300 * 1200)).toBeCloseTo(1, 2);
    expect(reading(resume, 'attempts').after.low / 2000).toBeCloseTo(1, 2);
    const progress = steps.find(({ title }) => title === 'Check the progress');
    expect(reading(progress, 'depth').after.high / (2_160_000 - (progress.at - 2700) * 1200)).toBeCloseTo(1, 2);
    expect(steps.at(-1).notes[0]).toMatch(/caught up at T\+1:1[45]:/);
  });

  test('under the profiles they are a range, and each is under its stop level', () => {
    const runbook = runbookOf({ ...resumed, profile: 'typical' });
    const { low, high } = reading(
      runbook.steps.find(({ title }) => title.startsWith('Resume')),
      'attempts',
    ).after;
    // Slow climbs 10/s every 10 s and is still short of 500/s a queue after five minutes; fast is there in two.
    expect(low).toBeLessThan(4 * 300);
    expect(high / 2000).toBeCloseTo(1, 2);
    for (const { after, stopAbove } of runbook.steps.flatMap(({ expect }) => expect?.readings ?? []))
      expect(after.high).toBeLessThan(stopAbove);
    expect(runbookSchema.safeParse(runbook).success).toBe(true);
  });
});

test('a step that is shorter than the points of a long run gets no readings, rather than blurred ones', () => {
  const queue = { backlog: 1e7, ...rate(5) };
  const [pause, resume] = timed(
    runbookOf({ duration: '31d', queue, events: [event('pause', 10), event('resume', 100)] }),
  );
  expect(pause.expect).toBeUndefined();
  expect(reading(resume, 'attempts').after.low).toBeCloseTo(5, 1);
});

test('times are in UTC, with the date once it changes', () => {
  const runbook = runbookOf(
    { duration: 200, events: [event('pause', 30), event('resume', 90)] },
    '2028-02-29 00:59+01:00',
  );
  expect(timed(runbook).map((step) => momentTexts(runbook, step))).toEqual([
    ['T+0:30', '23:59:30 UTC'],
    ['T+1:30', '2028-02-29 00:00:30 UTC'],
  ]);
});

test('stopping pauses the injector first, and the cost counts the work downstream', () => {
  const { stop, cost } = runbookOf({
    duration: '30m',
    queues: [
      { id: 'work', target: 'worker', count: 2 },
      { id: 'inject', target: 'injector', rateLimits: { maxDispatchesPerSecond: 8 } },
    ],
    targets: [
      { id: 'worker', pricePerCall: 0.0001 },
      { id: 'injector', enqueues: [{ queue: 'work', perTask: 100 }] },
    ],
    traffic: [{ kind: 'batch', queue: 'inject', tasks: 10_000 }],
  });
  expect(run(stop[0].command)).toEqual(['pause inject', 'pause work0000', 'pause work0001']);
  // 2.02 million operations at $0.40 a million, and a million calls.
  expect(cost.expectedUsd.high).toBeCloseTo(100.81, 1);
  expect(cost.ceilingUsd).toBeCloseTo(100.81 * 1.25, 0);
});

test('any plan gives steps in time order, with sound figures and commands that bash runs', () => {
  for (let seed = 1; seed <= 8; seed++) {
    const runbook = buildRunbook({ ...randomPlan(seed, 2000), location: 'us-east1' });
    const times = runbook.steps.map(({ at }) => at);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(runbookSchema.safeParse(runbook).error).toBeUndefined();
    expect(runbookMarkdown(runbook)).not.toMatch(/NaN|undefined|Infinity|∞/);
    const commands = runbook.steps.flatMap(({ command }) => command ?? []).join('\n');
    const env = { QUEUES_EXIST: '1', SERVICE: 's', OLD_VERSION: 'a', NEW_VERSION: 'b', TARGET_SERVICE: 't' };
    expect(runCommands(`set -e\n${commands}`, env)).toMatchObject({ status: 0, stderr: '' });
  }
});
