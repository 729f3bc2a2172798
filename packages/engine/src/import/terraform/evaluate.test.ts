// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code in another language
import { expect, test } from 'vitest';
import recorded from '../samples/recorded/terraform-console.json';
import { importing } from '../testing/importing.ts';

/** A header's value is the one setting that takes any text. */
const holding = (expression) => `resource "google_cloud_tasks_queue" "q" {
  name = "q"
  http_target {
    header_overrides {
      header {
        key   = "result"
        value = jsonencode(${expression})
      }
    }
  }
}`;

async function resultOf(expression) {
  const { first, said } = await importing(holding(expression));
  expect(said).toBe('');
  return JSON.parse(first.httpTarget.headerOverrides[0].header.value);
}

test.each(recorded)('%s is what terraform console printed', async (expression, printed) => {
  expect(await resultOf(expression)).toEqual(printed);
});

test('a heredoc keeps its lines, and with <<- loses their common margin', async () => {
  expect(await resultOf('<<-EOT\n    a ${1 + 1}\n      b\n    EOT\n')).toBe('a 2\n  b\n');
  expect(await resultOf('<<EOT\n a\\n\nEOT\n')).toBe(' a\\n\n');
});

test.each([
  ['try(timestamp(), 5)', /calls timestamp/],
  ['replace("aaa", "/(a+)+b/", "")', /regular expression/],
  ['{ a = 1 }.b', /there is no "b"/],
  ['range(2000)', /1024/],
])('%s stays open, with the reason', async (expression, reason) => {
  expect((await importing(holding(expression))).said).toMatch(reason);
});
