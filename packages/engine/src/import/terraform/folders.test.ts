// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code in another language
import { expect, test } from 'vitest';
import { importing } from '../testing/importing.ts';
import { sample } from '../testing/samples.ts';

const queue = (rate, more = '') =>
  `resource "google_cloud_tasks_queue" "q" {\n  name = "q"\n  rate_limits { max_dispatches_per_second = ${rate} }\n${more}\n}\n`;
const withVariable = { 'main.tf': queue('var.rate'), 'variables.tf': 'variable "rate" { default = 1 }' };
const folder = Object.fromEntries(
  ['main.tf', 'terraform.tfvars', 'modules/queue/main.tf'].map((name) => [
    `infra/${name}`,
    sample(`terraform/${name}`),
  ]),
);

test('an open variable is named with its place and its stand-in, through a module', async () => {
  const { unresolved, rates, plan } = await importing(folder);
  expect(unresolved).toMatchObject([{ name: 'var.oven_rate', file: 'infra/main.tf', line: 18 }]);
  expect(unresolved[0].effects[0]).toBe('maxDispatchesPerSecond is 500 for oven-01, oven-02 and oven-03');
  expect([rates.receipts, plan.project, plan.location]).toEqual([40, 'bakery-prod', 'europe-west1']);
});

test.each(['var.oven_rate', 'oven_rate'])('%s fills it in', async (name) => {
  const { rates, open, first } = await importing(folder, { values: { [name]: '2.5' } });
  expect([rates, open]).toEqual([{ 'oven-01': 2.5, 'oven-02': 2.5, 'oven-03': 2.5, receipts: 40 }, []]);
  expect(first.rateLimits.maxConcurrentDispatches).toBe(8);
});

test.each([
  [{}, 1],
  [{ 'terraform.tfvars': 'rate = 2' }, 2],
  [{ 'terraform.tfvars.json': '{"rate": 3}', 'terraform.tfvars': 'rate = 2' }, 3],
  [{ 'b.auto.tfvars': 'rate = 5', 'a.auto.tfvars': 'rate = 4', 'terraform.tfvars': 'rate = 2' }, 5],
  [{ 'env/prod.tfvars': 'rate = 6', 'z.auto.tfvars': 'rate = 4' }, 6],
  [{ 'a_override.tf': 'variable "rate" { default = 7 }' }, 7],
])("variable files %j follow Terraform's precedence", async (files, rate) => {
  expect((await importing({ ...withVariable, ...files })).rates).toEqual({ q: rate });
});

test('of dev and prod, neither is guessed', async () => {
  const files = { ...withVariable, 'dev.tfvars': 'other = 1', 'prod.tfvars': 'rate = 9' };
  expect((await importing(files)).open).toEqual(['var-file']);
  expect((await importing(files, { values: { 'var-file': 'prod.tfvars' } })).rates).toEqual({ q: 9 });
});

test('each root folder has its own variables', async () => {
  const root = (name, rate) => ({
    [`${name}/main.tf`]: queue('var.rate').replace('= "q"', `= "${name}"`),
    [`${name}/terraform.tfvars`]: `rate = ${rate}`,
  });
  expect((await importing({ ...root('dev', 1), ...root('prod', 2) })).rates).toEqual({ dev: 1, prod: 2 });
});

test.each([
  ['data.external.limits.result.rate', 'data.external.limits.result.rate'],
  ['var.limits["mail"].rate', 'var.limits.mail.rate'],
  ['terraform.workspace == "prod" ? 7 : 1', 'terraform.workspace'],
  ['length(fileset(".", "*"))', 'fileset(".", "*")'],
])('%s is open under the name %s', async (code, name) => {
  expect((await importing(queue(code))).open).toEqual([name]);
  expect(
    (
      await importing(queue(code), {
        values: { [name]: /^[dv]/.test(name) ? '7' : name.startsWith('t') ? 'prod' : '[1,2,3,4,5,6,7]' },
      })
    ).rates,
  ).toEqual({ q: 7 });
});

test('queues come from a YAML file that the code reads, from a module in a sibling folder', async () => {
  const { rates, said } = await importing({
    'live/main.tf': 'module "m" { source = "../mod" }',
    'mod/main.tf': queue(
      'each.value.rate_limits.rate',
      'for_each = yamldecode(file("${path.module}/queues.yaml"))',
    ).replace('= "q"', '= each.key'),
    'mod/queues.yaml': 'b:\n  rate_limits: { rate: 2 }\na:\n  rate_limits: { rate: 1 }\n',
  });
  expect([rates, said]).toEqual([{ a: 1, b: 2 }, '']);
});

test('dynamic blocks make none, one or many', async () => {
  const blocks = `dynamic "retry_config" {
    for_each = false ? [1] : []
    content { max_attempts = 2 }
  }
  http_target {
    dynamic "header_overrides" {
      for_each = { b = "2", a = "1" }
      iterator = h
      content {
        header {
          key   = h.key
          value = h.value
        }
      }
    }
    oidc_token { service_account_email = google_service_account.caller.email }
  }`;
  const { first, open } = await importing(queue(1, blocks));
  expect(first.retryConfig.maxAttempts).toBe(100);
  expect(first.httpTarget.headerOverrides.map(({ header }) => header.key + header.value)).toEqual(['a1', 'b2']);
  expect(open).toEqual(['google_service_account.caller.email']);
});

test('a queue that is switched off, or a module that is missing, is mentioned', async () => {
  await expect(importing(`${queue(1, 'count = 0')}module "far" { source = "acme/queues/google" }`)).rejects.toThrow(
    /count is 0[\s\S]*module far/,
  );
});

test('locals that go in a circle stay open', async () => {
  expect((await importing(`locals {\n a = local.b\n b = local.a\n}\n${queue('local.a')}`)).said).toContain(
    'depends on itself',
  );
});

test('the JSON syntax is read', async () => {
  const code = {
    variable: { rate: { type: 'number', default: 4 } },
    resource: {
      google_cloud_tasks_queue: {
        q: { '//': 'made', name: 'q', rate_limits: { max_dispatches_per_second: '${var.rate * 2}' } },
      },
    },
  };
  expect(await importing(JSON.stringify(code))).toMatchObject({ rates: { q: 8 }, said: '' });
});

test('in a plan, what the service fills in is the default and what the code waits for is open', async () => {
  const resource = {
    address: 'google_cloud_tasks_queue.q',
    mode: 'managed',
    type: 'google_cloud_tasks_queue',
    name: 'q',
  };
  const unknown = {
    id: true,
    retry_config: true,
    rate_limits: [{ max_burst_size: true, max_concurrent_dispatches: true, max_dispatches_per_second: true }],
  };
  const plan = {
    format_version: '1.2',
    planned_values: {
      root_module: { resources: [{ ...resource, values: { name: 'q', desired_state: 'PAUSED', rate_limits: [{}] } }] },
    },
    resource_changes: [{ ...resource, change: { actions: ['create'], after_unknown: unknown } }],
    configuration: {
      root_module: {
        resources: [
          { ...resource, expressions: { rate_limits: [{ max_dispatches_per_second: { references: ['x.y'] } }] } },
        ],
      },
    },
  };
  expect(await importing(JSON.stringify(plan))).toMatchObject({
    open: ['google_cloud_tasks_queue.q.rate_limits.max_dispatches_per_second'],
    first: { start: 'paused' },
  });
});

test("a queue's project is that of its own provider", async () => {
  const providers =
    'provider "google" { project = "main" }\nprovider "google" {\n alias = "b"\n project = "other"\n}\n';
  expect((await importing(providers + queue(1, 'provider = google.b'))).plan.project).toBe('other');
  const call = 'module "m" {\n source = "./m"\n providers = { google = google.b }\n}';
  expect((await importing({ 'main.tf': providers + call, 'm/main.tf': queue(1) })).plan.project).toBe('other');
});

test('settings whose changes Terraform ignores may not be the real ones', async () => {
  const code =
    'resource "google_cloud_tasks_queue" "q" {\n name = "q"\n lifecycle { ignore_changes = [rate_limits] }\n}';
  expect((await importing(code)).said).toMatch(/ignores changes to rate_limits of q/);
});
