import { expect, expectAccessible, openPlan, test } from './fixtures.ts';

/** 80 a second for half a second each fills 40 of 60 slots. */
const plan = {
  version: 1,
  duration: '30m',
  queues: [{ id: 'emails', target: 'mailer', start: 'warm', rateLimits: { maxConcurrentDispatches: 60 } }],
  targets: [{ id: 'mailer', latency: { kind: 'constant', value: '500ms' } }],
  traffic: [{ kind: 'steady', queue: 'emails', rate: 80 }],
};

const verdict = (page) => page.getByRole('region', { name: 'Verdict' });

test('a pass comes with its margin, and scenarios travel in the link', async ({ page, browser }) => {
  await openPlan(page, plan, 'compare');
  await expect(verdict(page)).toContainText(/Margin: it takes [45]0% more traffic, [45]0% more latency/);
  await page.getByRole('button', { name: 'Twice the latency' }).click();
  await expect(page.getByRole('row', { name: /Twice the latency/ })).toContainText('Fails');
  await page.getByRole('button', { name: 'Your own…' }).click();
  await page.getByLabel('Name').last().fill('A little more');
  await page.getByLabel('Traffic, times').fill('1.1');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save scenario' }).click();
  await expect(page.getByRole('row', { name: /A little more/ })).toContainText('Passes');
  await expectAccessible(page);

  const colleague = await browser.newPage();
  await colleague.goto(page.url());
  await expect(colleague.getByRole('row', { name: /Twice the latency/ })).toContainText('Fails');
  await colleague.close();
});

test('a point of the sweep can be adopted and undone', async ({ page }) => {
  await openPlan(page, plan, 'compare');
  await page.getByText('Sweep', { exact: true }).click();
  await page.getByLabel('Values across').fill('30 60 100');
  await page.getByLabel('Values down').fill('1 2');
  await page.getByRole('button', { name: 'Draw the map' }).click();
  await expect(page.getByRole('button', { name: /concurrent 100 and .* 2: Passes/ })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: /concurrent 30 and .* 1: Fails/ }).click();
  await expect(verdict(page).getByRole('heading')).toHaveText('Fails');
  await page.keyboard.press('Control+z');
  await expect(verdict(page).getByRole('heading')).toHaveText('Passes');
});

test('the solver says what is in the way, and its plan can be accepted', async ({ page }) => {
  const target = { ...plan.targets[0], capacity: { kind: 'concurrency', limit: 25 } };
  await openPlan(page, {
    ...plan,
    queues: [{ ...plan.queues[0], backlog: 60_000 }],
    targets: [target],
    traffic: [],
    objectives: { finishBy: '10m' },
  });
  await page.getByRole('button', { name: 'Fix plan', exact: true }).click();
  await page.getByRole('button', { name: /Solve with this: mailer needs 5\d slots/ }).click();
  await expect(page.getByRole('dialog')).toContainText('This plan holds under the slow, typical and fast profiles');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Accept changes' }).click();
  await expect(verdict(page).getByRole('heading')).toHaveText(/Passes|At risk/);
});
