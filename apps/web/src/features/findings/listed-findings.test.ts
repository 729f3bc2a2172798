import { expect, test } from 'vitest';
import { listedFindings } from './listed-findings.ts';

const finding = (rule, severity) => ({ rule, severity, subject: 'q' });

test('findings of other profiles are listed once, by severity, with the profiles that raise them', () => {
  const [everywhere, late, spike] = [finding('a', 'warning'), finding('b', 'error'), finding('c', 'warning')];
  const profiles = {
    slow: { profile: 'slow', findings: [late, everywhere] },
    typical: { profile: 'typical', findings: [everywhere, spike] },
    fast: { profile: 'fast', findings: [late, everywhere] },
  };
  const listed = listedFindings({ findings: profiles.typical.findings, profiles });
  expect(listed.map(({ finding, own, onlyIn }) => [finding.rule, own, onlyIn])).toEqual([
    ['b', false, ['slow', 'fast']],
    ['a', true, undefined],
    ['c', true, ['typical']],
  ]);
});

test('two findings of one rule and subject both stay, with keys of their own', () => {
  const listed = listedFindings({ findings: [finding('a', 'error'), finding('a', 'error')] });
  expect(new Set(listed.map(({ key }) => key)).size).toBe(2);
});
