import { LIMITS } from '@rampwise/engine';
import { z } from 'zod';
import { checked } from '../problem.ts';

/** Takes the share of the work that is done. It throws once the client has left, so call it often and let that pass. */
export type Progress = (done: number) => void;

interface JobDefinition<Body extends z.ZodType, Query extends z.ZodObject> {
  /** The route is `POST /api/v1/{name}`. */
  name: string;
  summary: string;
  body: Body;
  query?: Query;
  response: z.ZodType;
  /** Default: room for one plan and a little more. */
  maxBytes?: number;
  /** Runs in a worker, with a body and query of the right shape. A plan in them still has to pass `parsePlan`. */
  run(body: z.infer<Body>, context: { query: z.infer<Query>; onProgress: Progress }): unknown;
  /** Checks the body in place of its schema, where that gives better messages. */
  parseBody?(body: unknown): z.infer<Body>;
}

/** Work that is too heavy for the event loop. Its schemas both validate requests and describe them in OpenAPI. */
export interface Job
  extends Required<
    Pick<JobDefinition<z.ZodType, z.ZodObject>, 'name' | 'summary' | 'body' | 'query' | 'response' | 'maxBytes'>
  > {
  perform(body: unknown, query: Record<string, string>, onProgress: Progress): unknown;
}

export function defineJob<Body extends z.ZodType, Query extends z.ZodObject>(
  definition: JobDefinition<Body, Query>,
): Job {
  const { name, summary, body, response, maxBytes = LIMITS.planBytes + 10_000 } = definition;
  const query = definition.query ?? z.strictObject({});
  return {
    name,
    summary,
    body,
    query,
    response,
    maxBytes,
    perform: (value, parameters, onProgress) =>
      definition.run(definition.parseBody?.(value) ?? checked(body, value), {
        query: checked(query, parameters) as z.infer<Query>,
        onProgress,
      }),
  };
}
