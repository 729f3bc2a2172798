import { z } from 'zod';
import type { Problem } from '../base/problem.ts';
import { suggest } from '../base/suggest.ts';
import { formatPath, isRecord } from './edit.ts';

const kindsOf = (union: z.ZodUnion): z.ZodObject[] => union.options.filter((option) => option instanceof z.ZodObject);

/** The keys allowed at a path, found by walking the schema beside the value, which picks among kinds. */
function keysAt(schema: z.core.$ZodType | undefined, value: unknown, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap(), value, path);
  if (schema instanceof z.ZodUnion) {
    const kind = isRecord(value) ? value.kind : undefined;
    return keysAt(
      kindsOf(schema).find((option) => option.shape.kind.safeParse(kind).success),
      value,
      path,
    );
  }
  const [step, ...rest] = path;
  if (schema instanceof z.ZodArray && Array.isArray(value)) return keysAt(schema.element, value[Number(step)], rest);
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return [];
  return step === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(step)], value[String(step)], rest);
}

function choice(input: unknown, allowed: readonly unknown[]): string {
  const words = allowed.map(String);
  const all = `Use one of: ${words.join(', ')}.`;
  if (input === undefined) return `This field is required. ${all}`;
  if (typeof input === 'string' && words.includes(input)) return `Write ${input} without quotes.`;
  const hint = typeof input === 'string' ? suggest(input, words) : all;
  return `${JSON.stringify(input).slice(0, 60)} is not allowed here. ${hint === all ? all : `${hint} ${all}`}`;
}

const TYPE_WORDS: Record<string, string> = {
  object: 'a block of fields',
  array: 'a list',
  tuple: 'a pair such as [60, 250]',
  boolean: 'true or false',
};

function reword(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return choice(issue.input, issue.values);
  if (issue.code === 'invalid_union' && issue.inst instanceof z.ZodUnion) {
    return choice(
      isRecord(issue.input) ? issue.input.kind : undefined,
      kindsOf(issue.inst).map((option) => option.shape.kind.value),
    );
  }
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined
    ? 'This field is required.'
    : `Expected ${TYPE_WORDS[issue.expected] ?? `a ${issue.expected}`}.`;
}

/** Checks a value against a schema, and words each fault with its path and its remedy. */
export function checkShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): { data?: z.infer<Schema>; problems: Problem[] } {
  const parsed = schema.safeParse(value, { error: reword });
  if (parsed.success) return { data: parsed.data, problems: [] };
  const problems = parsed.error.issues.slice(0, 50).flatMap((issue): Problem[] => {
    if (issue.code !== 'unrecognized_keys')
      return [{ path: formatPath(issue.path) || undefined, message: issue.message }];
    const known = keysAt(schema, value, issue.path);
    return issue.keys.slice(0, 20).map((key) => ({
      path: formatPath([...issue.path, key.slice(0, 100)]),
      message: `Unknown field "${key.slice(0, 100)}". ${suggest(key, known)}`,
    }));
  });
  return { problems: problems.filter((problem, i) => i === 0 || problem.path !== problems[i - 1]?.path) };
}
