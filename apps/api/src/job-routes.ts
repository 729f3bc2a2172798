import { OpenAPIHono } from '@hono/zod-openapi';
import { formatNumber } from '@rampwise/engine';
import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { stream } from 'hono/streaming';
import { JOBS } from './jobs/index.ts';
import type { Job } from './jobs/job.ts';
import { BUSY, type Pool, type RunningJob } from './pool/pool.ts';
import { problem, problemDetailsSchema, problemResponse } from './problem.ts';

const NDJSON = 'application/x-ndjson';
const PROGRESS_EVERY_MS = 200;

const FAILURES = {
  400: 'The body is not JSON.',
  403: 'The request came from a page of another site.',
  413: 'The body is too large.',
  422: 'A field is wrong, or the job passes a limit; `errors` has the path of each bad field.',
  503: 'Too many jobs are waiting; see Retry-After.',
  504: "The job passed the server's deadline.",
};

function describe(routes: OpenAPIHono, path: string, job: Job): void {
  const failures = Object.entries(FAILURES).map(([status, description]) => [
    status,
    { description, content: { 'application/problem+json': { schema: problemDetailsSchema } } },
  ]);
  routes.openAPIRegistry.registerPath({
    method: 'post',
    path,
    operationId: job.name,
    summary: job.summary,
    description: `With \`Accept: ${NDJSON}\` the answer is lines of \`{"progress": 0.4}\`, then one of \`{"result": …}\` or \`{"problem": …}\`.`,
    request: { query: job.query, body: { required: true, content: { 'application/json': { schema: job.body } } } },
    responses: {
      200: { description: 'Done.', content: { 'application/json': { schema: job.response } } },
      ...Object.fromEntries(failures),
    },
  });
}

function streamProgress(context: Context, job: RunningJob): Response {
  context.header('content-type', NDJSON);
  // Asks nginx not to hold lines back.
  context.header('x-accel-buffering', 'no');
  return stream(context, async (lines) => {
    const ticker = setInterval(() => lines.writeln(JSON.stringify({ progress: job.progress() })), PROGRESS_EVERY_MS);
    const outcome = await job.outcome;
    clearInterval(ticker);
    await lines.writeln('json' in outcome ? `{"result":${outcome.json}}` : JSON.stringify(outcome));
  });
}

/** One route for each job. Nothing of a request is kept or logged. */
export function jobRoutes(pool: Pool): OpenAPIHono {
  const routes = new OpenAPIHono();
  for (const job of JOBS) {
    const path = `/api/v1/${job.name}`;
    const tooLarge = problem(413, `The body is larger than the limit of ${formatNumber(job.maxBytes)} bytes.`);
    describe(routes, path, job);
    routes.post(
      path,
      bodyLimit({ maxSize: job.maxBytes, onError: () => problemResponse(tooLarge) }),
      async (context) => {
        if (context.req.header('sec-fetch-site') === 'cross-site') return problemResponse(problem(403, FAILURES[403]));
        const body = await context.req.text();
        if (pool.full) return problemResponse(BUSY);
        const running = pool.start({ job: job.name, body, query: context.req.query() }, context.req.raw.signal);
        if (context.req.header('accept')?.includes(NDJSON)) return streamProgress(context, running);
        const outcome = await running.outcome;
        return 'json' in outcome
          ? context.body(outcome.json, 200, { 'content-type': 'application/json' })
          : problemResponse(outcome.problem);
      },
    );
  }
  return routes;
}
