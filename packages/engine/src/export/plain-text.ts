import { InputError } from '../base/problem.ts';
import { formatPath, isRecord } from '../plan/edit.ts';
import type { Plan, PlanQueueSettings } from '../plan/schema.ts';

/** What ends a line in some format, moves a terminal's cursor or reorders the text around it. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu;

/** A name or note as it can stand in a comment, a heading or a terminal. */
export const oneLine = (text: string): string => text.replace(UNPRINTABLE, ' ').trim();

/** `a`, `a and b`, `a, b, c and 9 more`. */
export function listed(items: readonly string[], most = 3): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return new Intl.ListFormat('en-GB').format(shown);
}

function checkPrintable(value: unknown, path: (string | number)[]): void {
  if (Array.isArray(value)) for (const [i, item] of value.entries()) checkPrintable(item, [...path, i]);
  if (isRecord(value)) for (const [key, item] of Object.entries(value)) checkPrintable(item, [...path, key]);
  if (typeof value !== 'string' || value.search(UNPRINTABLE) < 0) return;
  throw new InputError({
    path: formatPath(path),
    message: 'This holds a line break or a control character, which cannot go into a command. Remove it.',
  });
}

function checkRouting({ httpTarget, appEngineRoutingOverride }: PlanQueueSettings, path: (string | number)[]): void {
  checkPrintable({ httpTarget, appEngineRoutingOverride }, path);
  const bad = httpTarget?.headerOverrides?.findIndex(({ header }) => !/^[\w!#$%&'*+.^`|~-]+$/.test(header.key)) ?? -1;
  if (bad < 0) return;
  throw new InputError({
    path: formatPath([...path, 'httpTarget', 'headerOverrides', bad, 'header', 'key']),
    message: 'This is not an HTTP header name. Write it like X-Origin, without spaces or a colon.',
  });
}

/** Refuses the settings that no quoting could carry unchanged into a command or a file. */
export function checkExportable({ project, location, queues, events = [] }: Plan): void {
  checkPrintable({ project, location }, []);
  for (const [i, queue] of queues.entries()) {
    checkPrintable(queue.location, ['queues', i, 'location']);
    checkRouting(queue, ['queues', i]);
  }
  for (const [i, event] of events.entries())
    if (event.kind === 'updateQueue') checkRouting(event.set ?? {}, ['events', i, 'set']);
}
