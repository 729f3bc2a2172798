import { planFromLink } from '@rampwise/engine';
import { expect, expectAccessible, openPlan, test } from './fixtures.ts';

/** 1,200 tasks at 10/s, the first ten of them in one burst, are done in two minutes. */
const BATCH = {
  version: 1,
  name: 'Batch',
  duration: '10m',
  queues: [{ id: 'emails', target: 'mailer', rateLimits: { maxDispatchesPerSecond: 10 } }],
  targets: [{ id: 'mailer', latency: { kind: 'constant', value: '1s' } }],
  traffic: [{ kind: 'batch', queue: 'emails', tasks: 1200 }],
  assumptions: { profile: 'off' },
};

const verdictOf = (page) => page.getByRole('region', { name: 'Verdict' });
const editorOf = (page) => page.getByRole('complementary', { name: 'Plan editor' });
const unfold = (page, name) => editorOf(page).getByRole('button', { name, expanded: false }).click();
const planInAddress = (page) => expect.poll(() => planFromLink(page.url()));

test('a first visit opens on an example that fails, and one click repairs it', async ({ page }) => {
  await page.goto('./');
  const word = verdictOf(page).getByRole('heading');
  await expect(word).toHaveText('Fails');
  await expectAccessible(page);
  await verdictOf(page).getByText('Quick fix').locator('..').getByRole('button').click();
  await expect(word).toHaveText('Passes');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(word).toHaveText('Fails');
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await expect(word).toHaveText('Passes');
});

test('the result follows the form, and outlasts a bad value and a reload', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await openPlan(page, BATCH);
  await expect(verdictOf(page)).toContainText('FinishedT+2:00');
  await editorOf(page).getByLabel('Tasks', { exact: true }).fill('2.4k');
  await expect(verdictOf(page)).toContainText('FinishedT+4:00');

  await unfold(page, /^emails/);
  const rate = editorOf(page).getByLabel('Max rate');
  await rate.fill('900');
  await expect(rate).toHaveAccessibleDescription(/from 0 to 500.*--max-dispatches-per-second/);
  await expect(verdictOf(page)).toContainText(/Showing the last valid plan.*FinishedT\+4:00/);
  await expectAccessible(page);

  await page.reload();
  await verdictOf(page).getByRole('button', { name: 'Show' }).click();
  await expect(rate).toBeFocused();
  await expect(rate).toHaveValue('900');
});

test('references follow a rename, a preset asks for its numbers, and a removal can be undone', async ({ page }) => {
  await openPlan(page, BATCH);
  const editor = editorOf(page);
  await editor.getByRole('button', { name: 'Add queue' }).click();
  await expect(editor.getByLabel('Queue ID')).toBeFocused();
  await editor.getByLabel('Queue ID').fill('emails');
  await expect(editor.getByRole('alert')).toHaveText(/is taken/);

  await unfold(page, /^emails/);
  await editor.getByLabel('Queue ID').fill('letters');
  await unfold(page, /^mailer/);
  await editor.getByLabel('Runs on').selectOption('Vendor API with a quota');
  await editor.getByLabel('Quota', { exact: true }).fill('1k');
  await planInAddress(page).toMatchObject({
    queues: [{ id: 'letters' }, { id: 'new-queue' }],
    targets: [{ capacity: { kind: 'quota', requests: 1000, per: '1m' } }],
    traffic: [{ queue: 'letters' }],
  });

  await editor.getByRole('button', { name: 'Remove queue letters' }).click();
  await planInAddress(page).toMatchObject({ queues: [{ id: 'new-queue' }], traffic: [] });
  await page.getByRole('button', { name: 'Undo this' }).click();
  await planInAddress(page).toMatchObject({ traffic: [{ queue: 'letters' }] });
});

test('the YAML is the same plan, with errors by line', async ({ page }) => {
  await openPlan(page, BATCH);
  await page.getByRole('radio', { name: 'YAML' }).check();
  await editorOf(page).getByText('duration: 10m').click();
  await page.keyboard.press('End');
  await page.keyboard.insertText('\nseeed: 7');
  await expect(page.getByRole('list', { name: 'Problems in the YAML' })).toHaveText(/Line 4 .*"seed"/);
  await expectAccessible(page);
  await page.keyboard.press('Shift+Home');
  await page.keyboard.insertText('seed: 7');
  await page.getByRole('radio', { name: 'Form' }).check();
  await unfold(page, /^Plan/);
  await expect(editorOf(page).getByLabel('Seed')).toHaveValue('7');
});

test('an assumption leads to its field, and setting half of a default keeps the other half', async ({ page }) => {
  await openPlan(page, { ...BATCH, targets: [{ id: 'mailer' }] });
  await verdictOf(page)
    .getByRole('button', { name: /assumption/ })
    .click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /latency/i })
    .click();
  await expect(editorOf(page).getByLabel('Latency given as')).toBeFocused();
  await editorOf(page).getByLabel('Latency p95').fill('2s');
  await planInAddress(page).toMatchObject({ targets: [{ latency: { kind: 'percentiles', p50: '200ms', p95: '2s' } }] });
});

test('forty queues are listed worst first, and can be searched', async ({ page }) => {
  const ids = Array.from({ length: 40 }, (_, i) => `team-${i}-jobs`);
  await openPlan(page, {
    ...BATCH,
    queues: ids.map((id) => ({ ...BATCH.queues[0], id })),
    traffic: [{ kind: 'steady', queue: 'team-31-jobs', rate: 20 }],
  });
  const queues = editorOf(page).getByRole('button', { name: /^team-/ });
  await expect(queues.first()).toHaveAccessibleName(/^team-31-jobs has an error/);
  await editorOf(page).getByRole('searchbox').fill('TEAM-17');
  await expect(queues).toHaveText([/^team-17-jobs/]);
});

test('an exact run can be cancelled, and the flow result stays', async ({ page }) => {
  await openPlan(page, { ...BATCH, duration: '1d', traffic: [{ kind: 'steady', queue: 'emails', rate: 9 }] });
  await page.route(/method=exact/, () => {}, { times: 1 });
  await verdictOf(page).getByRole('button', { name: 'Run exact' }).click();
  await verdictOf(page).getByRole('button', { name: 'Cancel' }).click();
  await verdictOf(page).getByRole('button', { name: 'Run exact' }).click();
  await expect(verdictOf(page)).toContainText('Exact model');
});

test('edits made while the server is down are simulated once it is back', async ({ page }) => {
  await openPlan(page, BATCH);
  await expect(verdictOf(page)).toContainText('FinishedT+2:00');
  await page.route('**/api/**', (route) => route.abort());
  await editorOf(page).getByLabel('Tasks', { exact: true }).fill('600');
  await expect(verdictOf(page)).toContainText(/not answering.*FinishedT\+2:00/);
  await page.unrouteAll();
  await expect(verdictOf(page)).toContainText('FinishedT+1:00');
});
