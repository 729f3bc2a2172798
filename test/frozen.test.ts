import { readFileSync } from 'node:fs';
import { planFromLink } from '@rampwise/engine';
import { readPlan } from '@rampwise/engine/plan-text';
import { simulate } from '@rampwise/engine/simulate';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';

const read = (name) => readFileSync(new URL(`frozen/v1/${name}`, import.meta.url), 'utf8');

// Users hold files and links like these. A failure here is a broken promise, so never edit them to pass.
describe.each(JSON.parse(read('index.json')))('$file, as version 1 stored it', ({ file, link, verdict, errors }) => {
  test('opens whole, as a file and as a link', () => {
    const written = parse(read(file));
    expect(readPlan(read(file))).toEqual(written);
    expect(planFromLink(link)).toEqual(written);
  });

  test('keeps its verdict', () => {
    const result = simulate(planFromLink(link));
    const rules = result.findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);
    expect(result.verdict).toBe(verdict);
    expect(rules).toEqual(expect.arrayContaining(errors));
  });
});
