import { expect, test } from 'vitest';
import { readTaskNames } from './pasted-names.ts';

const queue = 'projects/p/locations/l/queues/q';

test.each([
  ['lines', 'a-1\r\n\r\n a-2 \ra-3\n'],
  ['a fenced list', '\ufeff```\n- a-1\n- a-2\n- a-3\n```'],
  ['one line', '"a-1", "a-2", a-3'],
  ['a JSON array', '[\n  "a-1",\n  "a-2",\n  "a-3"\n]'],
  ['a sheet with a title', 'Task names of Monday\n\nID;Task name;Note\n7;a-1;x y\n;;\n8;a-2\n9;"a-3";z'],
  ['quoted separators and a total', 'note,name\n"x, y",a-1\n,a-2\n,a-3\nTotal,3'],
  ['a gcloud table', '$ gcloud tasks list\nTASK_NAME  TYPE\na-1  http\na-2  http\na-3  http'],
  ['resource names', ['a-1', 'a-2', 'a-3'].map((id) => `---\nname: ${queue}/tasks/${id}\nview: BASIC`).join('\n')],
  ['full and short names together', `a-1\n${queue}/tasks/a-2\na-3`],
])('reads %s', (_, text) => {
  expect(readTaskNames('names', text)).toEqual(['a-1', 'a-2', 'a-3']);
});

test.each([
  ['\n', /no names/],
  ['name,note\na-1,"x\ny"', /Line 2 has a quotation mark/],
  ['a-1\n\na-2,2026-01-01', /Line 3 holds more than a name/],
  ['name,at\na-1,5\n,6', /Line 3 does not fit/],
  ['a\n'.repeat(1001), /1,000 at most/],
])('refuses what it would have to guess at, %#', (text, message) => {
  expect(() => readTaskNames('names', text)).toThrow(message);
});
