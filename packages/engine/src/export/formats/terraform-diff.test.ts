import { expect, test } from 'vitest';
import { placedPlan } from '../testing/plans.ts';
import { terraformDiff } from './terraform-diff.ts';

const withQueue = (queue) => placedPlan({ queue });
const changed = (diff) => diff.split('\n').filter((line) => /^[+-]/.test(line));

test("a new retry policy is shown against Google's defaults, and the limits are left out", () => {
  const retryConfig = { maxAttempts: 17, minBackoff: '10s', maxBackoff: '5m', maxDoublings: 3 };
  expect(terraformDiff(withQueue({}), withQueue({ retryConfig }))).toBe(
    ` resource "google_cloud_tasks_queue" "q" {
   retry_config {
-    max_attempts       = 100
+    max_attempts       = 17
     max_retry_duration = "0s"
-    min_backoff        = "0.1s"
-    max_backoff        = "3600s"
-    max_doublings      = 16
+    min_backoff        = "10s"
+    max_backoff        = "300s"
+    max_doublings      = 3
   }
 }
`,
  );
});

test('a retry duration is taken away by "0s", since Terraform keeps a setting that is merely left out', () => {
  expect(changed(terraformDiff(withQueue({ retryConfig: { maxRetryDuration: '1h' } }), withQueue({})))).toEqual([
    '-    max_retry_duration = "3600s"',
    '+    max_retry_duration = "0s"',
  ]);
});

test('a queue that comes or goes is shown whole, and one that stays not at all', () => {
  const one = withQueue({});
  const two = { ...one, queues: [...one.queues, { id: 'more', target: 't' }] };
  expect(terraformDiff(one, one)).toBe('');
  expect(terraformDiff(one, two)).toMatch(/^\+resource "google_cloud_tasks_queue" "more" \{\n(\+.*\n)+$/);
  expect(terraformDiff(two, one)).toMatch(/^(-.*\n)+$/);
});
