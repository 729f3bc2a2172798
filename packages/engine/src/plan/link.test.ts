import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { InputError } from '../base/problem.ts';
import { randomPlan } from '../testing/random-plan.ts';
import { decodePlan, encodePlan, planFromLink, planLink } from './link.ts';

const plan = { ...randomPlan(3, 10_000), name: 'Été 発射 <b>' };
const pack = (text) => `z1.${deflateSync(text).toString('base64url')}`;

test('a link holds the whole plan, in its fragment alone', () => {
  const link = planLink(plan, 'https://tools.example/rampwise/');
  expect(link).toMatch(/^https:\/\/tools.example\/rampwise\/#plan=z1\.[\w-]+$/);
  for (const pasted of [link, `${link}&tab=split`, `${link}).`]) expect(planFromLink(pasted)).toEqual(plan);
});

test("the encoding is plain zlib, as Node's own writes it", () => {
  expect(decodePlan(pack(JSON.stringify(plan)))).toEqual(plan);
});

test('a link cut off anywhere is refused', () => {
  const encoded = encodePlan(plan);
  for (let length = 0; length < encoded.length; length++)
    expect(() => decodePlan(encoded.slice(0, length))).toThrow(/cut off/);
});

test('a damaged link never opens as another plan', () => {
  const encoded = encodePlan(plan);
  for (let at = 3; at < encoded.length; at++) {
    const damaged = encoded.slice(0, at) + (encoded[at] === 'A' ? 'B' : 'A') + encoded.slice(at + 1);
    try {
      expect(decodePlan(damaged)).toEqual(plan);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  }
});

test('a link may not expand past the size of a plan', () => {
  expect(() => decodePlan(pack(' '.repeat(50_000_000)))).toThrow(/larger than the limit/);
});

test('a later encoding or version asks for an upgrade', () => {
  expect(() => decodePlan('z2.abc')).toThrow(/later Rampwise/);
  expect(() => decodePlan(pack('{"version":2}'))).toThrow(/later Rampwise/);
});
