import { describe, expect, it } from 'vitest';
import { formatRate } from '../base/format.ts';
import { resultSchema } from '../result/schema.ts';
import { counts, isError } from '../result/standing.ts';
import { simulate } from '../simulate/simulate.ts';
import { randomLaunch, randomPlan } from '../testing/index.ts';

const SEEDS = Array.from({ length: 12 }, (_, i) => i + 1);

function slacksAgree(result) {
  const about = ({ rule }) => rule;
  const failing = result.slacks.filter(({ slack, accepted }) => slack < 0 && !accepted);
  const errors = result.findings.filter(isError).filter(({ rule }) => rule !== 'profile-dependent');
  expect((result.slacks.find(({ accepted }) => !accepted)?.slack ?? 1) < 0).toBe(result.verdict === 'fail');
  if (!result.profiles) expect(new Set(failing.map(about))).toEqual(new Set(errors.map(about)));
}

function worstComesFirst({ findings, headline, queueOrder, queues, verdict }) {
  const first = findings.find(counts);
  expect(queueOrder.toSorted()).toEqual(queues.map(({ id }) => id).toSorted());
  if (verdict === 'pass') expect(queues.filter((queue) => queue.verdict !== 'pass')).toEqual([]);
  if (!first) return;
  expect([findings[0], headline]).toEqual([first, first.headline]);
  if (first.subjectKind === 'queue') expect(queueOrder[0]).toBe(first.subject);
}

function limitsAgree({ findings, queues }) {
  for (const { rule, subject, message } of findings) {
    const allowed =
      rule === 'backlog-growing' && message.match(/(?:arrive|retries), and .*? allows? ([\d.,]+\/s)/)?.[1];
    if (!allowed) continue;
    const { bottleneck } = queues.find(({ id }) => id === subject);
    expect(formatRate(bottleneck.ceilings.find(({ kind }) => kind !== 'enforced').rate)).toBe(allowed);
    expect(bottleneck.binds).toBe(true);
  }
  for (const { bottleneck, limitedBy } of queues) {
    const span = limitedBy.find(({ from, to }) => from < bottleneck.at && bottleneck.at <= to);
    const lowest = bottleneck.ceilings[0];
    if (span?.target) expect(lowest.kind === 'enforced' ? 'target' : lowest.kind).toBe('target');
  }
}

function sizingAgrees({ verdict, findings, queues, targets }) {
  const statuses = (queue) => queue.sizing.map(({ status }) => status);
  if (verdict !== 'fail') expect(queues.flatMap(statuses)).not.toContain('short');
  for (const { rule, subject, message } of findings.filter(isError)) {
    if (rule === 'backlog-growing' && /(arrive|retries), and .*? allows? /.test(message))
      expect(statuses(queues.find(({ id }) => id === subject))).toContain('short');
    if (rule !== 'target-overload') continue;
    const path = `targets[${targets.findIndex(({ id }) => id === subject)}].`;
    const needs = queues.flatMap(({ sizing }) => sizing).filter(({ field }) => field.startsWith(path));
    expect(new Set(needs.map(({ status }) => status))).toEqual(new Set(['short']));
  }
}

describe.each([
  ['launch', (seed) => randomLaunch(seed, 20_000)],
  ['plan', (seed) => randomPlan(seed, 5000)],
])('the parts of the result of a random %s agree', (_, generate) => {
  it.each(SEEDS)('seed %i', (seed) => {
    const plan = generate(seed);
    for (const options of [
      { method: 'flow' },
      { method: 'exact' },
      ...(seed % 4 ? [] : [{ method: 'flow', profile: 'all' }]),
    ]) {
      const result = resultSchema.parse(simulate(plan, options));
      const words = [
        result.headline,
        result.findings,
        result.queues.map(({ sizing, bottleneck }) => [sizing, bottleneck]),
      ];
      expect(JSON.stringify(words)).not.toMatch(/NaN|undefined|Infinity|∞/);
      for (const check of [slacksAgree, worstComesFirst, limitsAgree, sizingAgrees]) check(result);
    }
  });
});
