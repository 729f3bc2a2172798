import { z } from 'zod';
import { describeProblem, InputError } from '../base/problem.ts';
import { suggest } from '../base/suggest.ts';
import { notesOf } from '../model/notes.ts';
import { queueNames } from '../plan/names.ts';
import type { Plan, PlanQueue } from '../plan/schema.ts';
import { resultSchema } from '../result/schema.ts';
import { type CSV_TABLES, type ExportFormat, FORMAT_FACTS, PER_QUEUE_FORMATS } from './catalogue.ts';
import { parseStart } from './clock.ts';
import { Forecast } from './forecast.ts';
import { alertPolicies } from './formats/alerts.ts';
import { argoSteps } from './formats/argo.ts';
import { seriesCsv, splitCsv } from './formats/csv.ts';
import type { Document } from './formats/document.ts';
import { gcloudScript } from './formats/gcloud.ts';
import { k6Script } from './formats/k6.ts';
import { runbookMarkdown } from './formats/markdown.ts';
import { queueYaml } from './formats/queue-yaml.ts';
import { scheduleScript } from './formats/schedule.ts';
import { terraform } from './formats/terraform.ts';
import { checkExportable, listed } from './plain-text.ts';
import { buildRunbook, type RunbookOptions } from './runbook/runbook.ts';
import { nameWarnings } from './warnings.ts';

export interface ExportOptions extends RunbookOptions {
  to: ExportFormat;
  /** For CSV. Default `series`. */
  table?: (typeof CSV_TABLES)[number];
  /** The ID of the one queue or group to export. */
  queue?: string;
  /** For gcloud: clear every setting that the plan leaves out, routing, credentials and logging included. */
  exact?: boolean;
}

export const exportSchema = z.object({
  text: z.string(),
  fileName: z.string(),
  mediaType: z.string(),
  warnings: z.array(z.string()).describe('What the format cannot hold, or would do by surprise.'),
  verdict: resultSchema.shape.verdict.describe(
    'The worst of the three profiles, or that of "off" if the plan says so.',
  ),
  summary: resultSchema.shape.summary,
});

export type Export = z.infer<typeof exportSchema>;

function chosenQueues(plan: Plan, { to, queue: id }: ExportOptions): PlanQueue[] {
  if (id === undefined) return plan.queues;
  if (!PER_QUEUE_FORMATS.includes(to))
    throw new InputError({
      path: 'queue',
      message: `${to} holds the whole plan. Only ${listed(PER_QUEUE_FORMATS)} take one queue.`,
    });
  const chosen = plan.queues.filter((queue) => queue.id === id);
  if (chosen.length) return chosen;
  const ids = plan.queues.map((queue) => queue.id);
  throw new InputError({ path: 'queue', message: `There is no queue ${JSON.stringify(id)}. ${suggest(id, ids)}` });
}

type Judged = Document & Pick<Export, 'verdict' | 'summary'>;

function fromRunbook(plan: Plan, options: ExportOptions): Judged {
  const runbook = buildRunbook(plan, options);
  const { verdict, summary, warnings } = runbook;
  const document = options.to === 'schedule' ? scheduleScript(runbook) : { text: runbookMarkdown(runbook), warnings };
  return { ...document, verdict, summary };
}

function fromPlan(
  plan: Plan,
  queues: PlanQueue[],
  to: Exclude<ExportFormat, 'runbook' | 'schedule'>,
  options: ExportOptions,
): Judged {
  checkExportable(plan);
  const start = options.start === undefined ? undefined : parseStart(options.start);
  let simulated: Forecast | undefined;
  // Run on demand, so that a format with nothing to hold says so at once.
  const forecast = (): Forecast => (simulated ??= new Forecast(plan, options.onProgress));
  const writers: Record<typeof to, () => Document> = {
    gcloud: () => gcloudScript(plan, queues, options.exact),
    terraform: () => terraform(plan, queues),
    'queue-yaml': () => queueYaml(plan),
    alerts: () => alertPolicies(plan, queues, forecast()),
    csv: () => (options.table === 'split' ? splitCsv(plan, start) : seriesCsv(plan, forecast().ownRun, start)),
    argo: () => argoSteps(plan),
    k6: () => k6Script(plan),
    names: () => ({
      text: `${queues.flatMap((queue) => queueNames(plan, queue)).join('\n')}\n`,
      warnings: nameWarnings(plan),
    }),
  };
  const { text, warnings } = writers[to]();
  const { verdict, summary } = forecast().result;
  return { text, warnings: [...warnings, ...notesOf(plan).map(describeProblem)], verdict, summary };
}

/** Writes a validated plan in one format. It simulates the plan too, so that nobody ships a failing one unawares. */
export function exportPlan(plan: Plan, options: ExportOptions): Export {
  const { to, table } = options;
  if (table !== undefined && to !== 'csv')
    throw new InputError({ path: 'table', message: `Only csv has tables to choose from. Leave it out for ${to}.` });
  if (options.exact && to !== 'gcloud')
    throw new InputError({ path: 'exact', message: `This is only for gcloud. Leave it out for ${to}.` });
  const queues = chosenQueues(plan, options);
  const { fileName, mediaType } = FORMAT_FACTS[to];
  const judged =
    to === 'runbook' || to === 'schedule' ? fromRunbook(plan, options) : fromPlan(plan, queues, to, options);
  return { ...judged, fileName: table === 'split' ? 'split.csv' : fileName, mediaType };
}
