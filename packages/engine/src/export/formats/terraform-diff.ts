import type { Plan } from '../../plan/schema.ts';
import { block } from './hcl.ts';
import { type Resource, resourceOf } from './terraform.ts';

/** Both sides list their settings in one order, so a single pass pairs them. */
function marked(before: string[], after: string[]): string[] {
  const lines: string[] = [];
  let next = 0;
  const addUpTo = (end: number): void => {
    for (; next < end; next++) lines.push(`+${after[next]}`);
  };
  for (const line of before) {
    const match = after.indexOf(line, next);
    if (match >= 0) {
      addUpTo(match);
      next++;
    }
    lines.push(`${match < 0 ? '-' : ' '}${line}`);
  }
  addUpTo(after.length);
  return lines;
}

/** A resource's lines, without the paragraphs that the other side has too. */
function ownLines(resource: Resource | undefined, other: Resource | undefined): string[] {
  if (!resource) return [];
  const own = resource.contents.filter((paragraph) => !other?.contents.includes(paragraph));
  return [`${resource.header} {`, ...(own.length ? block('', own).split('\n').slice(1, -1) : []), '}'];
}

const resourcesOf = (plan: Plan): Map<string, Resource> =>
  new Map(plan.queues.map((queue) => [queue.id, resourceOf(plan, queue)]));

/** The blocks of the Terraform export that differ between two plans, for a reviewer. Empty where none does. */
export function terraformDiff(before: Plan, after: Plan): string {
  const [was, is] = [resourcesOf(before), resourcesOf(after)];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((id) => marked(ownLines(was.get(id), is.get(id)), ownLines(is.get(id), was.get(id))))
    .filter((lines) => lines.some((line) => !line.startsWith(' ')))
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
