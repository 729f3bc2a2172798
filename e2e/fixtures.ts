import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { encodePlan, parsePlan } from '@rampwise/engine';
import { serveBuild } from '../scripts/serve-build.mjs';

export { expect };

/** Every test gets the built product, and fails on a script error, a CSP violation or a request to another site. */
export const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = await serveBuild();
      await use(server);
      await server.stop();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  baseURL: ({ server }, use) => use(server.url),
  page: async ({ page }, use) => {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^https?:\/\/(?!127\.0\.0\.1[:/])/.test(request.url()) && faults.push(request.url()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** Opens a plan as a share link does, on a tab if one is named. */
export const openPlan = (page, plan, tab = '') =>
  page.goto(`./#plan=${encodePlan(parsePlan(plan))}${tab && `&tab=${tab}`}`);

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}
