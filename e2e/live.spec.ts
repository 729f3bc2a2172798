import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { serveBuild } from '../scripts/serve-build.mjs';
import { expect, expectAccessible, openPlan, test } from './fixtures.ts';

const plan = {
  version: 1,
  duration: '30m',
  queues: [{ id: 'emails', target: 'mailer', start: 'warm' }],
  targets: [{ id: 'mailer', latency: { kind: 'constant', value: '20ms' } }],
  traffic: [{ kind: 'steady', queue: 'emails', rate: 400 }],
};

test('a rehearsal is watched, disturbed, stopped and compared with its prediction', async ({ page }) => {
  const button = (name) => page.getByRole('button', { name, exact: true });
  const attempts = page.getByRole('table', { name: 'Recent attempts' });
  await openPlan(page, plan, 'live');
  await expect(page.getByText("held in the server's memory only")).toBeVisible();

  await page.getByLabel('Send tasks to').selectOption('own');
  await page.getByLabel('Handler URL').fill('https://prod.test/tasks');
  await button('Start rehearsal').click();
  await expect(page.getByRole('alert').filter({ hasText: '--allow-target prod.test' })).toBeVisible();

  await page.getByLabel('Send tasks to').selectOption('demo');
  await page.getByLabel('Scale down by').fill('10');
  await button('Start rehearsal').click();
  await expect(attempts).toContainText('200 OK');
  await expect(
    page.getByRole('figure', { name: 'Rate' }).getByRole('button', { name: /^Dispatched, predicted/ }),
  ).toBeVisible();
  await expect(page.getByText('500/50/5 is not scaled')).toBeVisible();

  const demo = page.getByRole('form', { name: 'Demo target' });
  await demo.getByLabel('Error rate').fill('100');
  await demo.getByLabel('Error status').fill('503');
  await demo.getByRole('button', { name: 'Apply' }).click();
  await expect(attempts).toContainText('503 UNAVAILABLE');
  await button('Pause queues').click();
  await expect(page.getByText('Every queue is paused')).toBeVisible();
  await button('Resume queues').click();

  await page.route('**/api/v1/live', (route) => route.abort(), { times: 2 });
  await expect(page.getByText('Disconnected.')).toBeVisible();
  await expect(page.getByText('Disconnected.')).toBeHidden();

  await button('Stop').click();
  await expect(page.getByText(/The dispatch rate was [\d.]+% away from the prediction/)).toBeVisible();
  await expectAccessible(page);
  // A starved machine is told so, in place of the offer.
  if (await page.getByText('The dispatcher itself did not keep up').count()) return;
  await button('Put into the plan').click();
  await expect(button('In the plan')).toBeDisabled();
});

/** Serves `upstream` under /tools/rampwise/, rewriting Host as nginx does by default. */
async function prefixProxy(upstream) {
  const proxy = createServer((incoming, response) => {
    const url = new URL(incoming.url.replace('/tools/rampwise', ''), upstream);
    const headers = { ...incoming.headers, host: url.host, 'x-forwarded-host': incoming.headers.host };
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(url, { method: incoming.method, headers }, relay).on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${proxy.address().port}/tools/rampwise/`, stop: () => proxy.close() };
}

test('behind a proxy with a token, the tab asks for it and then shows the queues that clients make', async ({
  page,
}) => {
  const server = await serveBuild(['--token', 'secret']);
  const proxy = await prefixProxy(server.url);
  try {
    await page.goto(proxy.url);
    await page.getByRole('tab', { name: 'Live' }).click();
    for (const token of ['wrong', 'secret']) {
      await page.getByLabel('Token').fill(token);
      await page.getByRole('button', { name: 'Unlock' }).click();
      if (token === 'wrong') await expect(page.getByText('That is not the token')).toBeVisible();
    }
    await page.getByText('Cloud Tasks API').click();
    await expect(page.getByRole('figure', { name: 'Endpoint' })).toContainText(proxy.url);
    const queue = `${proxy.url}v2/projects/p/locations/l/queues/receipts`;
    await page.request.patch(queue, { headers: { authorization: 'Bearer secret' }, data: {} });
    await expect(page.getByRole('row', { name: /receipts RUNNING 0 0 1\/s 500\/s/ })).toBeVisible();
    await expectAccessible(page);
  } finally {
    proxy.stop();
    await server.stop();
  }
});
