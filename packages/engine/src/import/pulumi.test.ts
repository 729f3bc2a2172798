import { expect, test } from 'vitest';
import { importing } from './testing/importing.ts';
import { sample } from './testing/samples.ts';

const program = { 'Pulumi.yaml': sample('Pulumi.yaml') };
const stack = (rate) => `config:\n  gcp:project: bakery\n  bakery:rate: "${rate}"\n`;

test("a stack's settings beat the defaults, and two stacks that differ leave the value open", async () => {
  expect(await importing({ ...program, 'Pulumi.prod.yaml': stack(90) })).toMatchObject({
    rates: { receipts: 90 },
    plan: { project: 'bakery' },
  });
  expect((await importing({ ...program, 'Pulumi.prod.yaml': stack(90), 'Pulumi.dev.yaml': stack(1) })).open).toEqual([
    'rate',
  ]);
});

test('a function and a generated name stay open', async () => {
  const text = sample('Pulumi.yaml')
    .replace('      name: receipts\n', '')
    .replace('Attempts: 3', 'Attempts: { "fn::readFile": n }');
  expect((await importing(text)).open).toEqual(['receiptQueue.name', 'maxAttempts@18']);
});
