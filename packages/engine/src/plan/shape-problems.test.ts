import { expect, test } from 'vitest';
import { z } from 'zod';
import { checkShape } from './shape-problems.ts';

test('a fault at the root is reported', () => {
  expect(checkShape(z.object({}), 5).problems).toEqual([{ message: 'Expected a block of fields.' }]);
});
