export { CSV_TABLES, EXPORT_FORMATS, type ExportFormat, FORMAT_FACTS, PER_QUEUE_FORMATS } from './catalogue.ts';
export { startingAt } from './clock.ts';
export { type Export, type ExportOptions, exportPlan, exportSchema } from './export-plan.ts';
export { runbookMarkdown } from './formats/markdown.ts';
export { terraformDiff } from './formats/terraform-diff.ts';
export { buildRunbook } from './runbook/runbook.ts';
export { type Runbook, type RunbookStep, runbookSchema } from './runbook/schema.ts';
export {
  clockText,
  costText,
  findingText,
  momentTexts,
  profilesText,
  readingCells,
  stopText,
} from './runbook/wording.ts';
