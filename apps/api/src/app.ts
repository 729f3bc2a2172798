import { serveStatic } from '@hono/node-server/serve-static';
import { OpenAPIHono } from '@hono/zod-openapi';
import { planJsonSchema } from '@rampwise/engine';
import { secureHeaders } from 'hono/secure-headers';
import { WEB_ROOT } from './assets.ts';
import { jobRoutes } from './job-routes.ts';
import type { Pool } from './pool/pool.ts';
import { logFault, OUR_FAULT, problem, problemResponse } from './problem.ts';

const SELF = ["'self'"];
const NONE = ["'none'"];

const pageHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: SELF,
    // A chart is saved as an image by drawing its SVG from memory.
    imgSrc: [...SELF, 'blob:', 'data:'],
    objectSrc: NONE,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  // Whether a host is HTTPS-only is for the proxy in front to say.
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
});

export function createApp(pool: Pool, liveRoutes: OpenAPIHono): OpenAPIHono {
  const app = new OpenAPIHono();
  app.get('/healthz', (context) =>
    pool.healthy ? context.json({ status: 'ok' }) : problemResponse(problem(503, 'No worker is running.')),
  );
  app.route('/', jobRoutes(pool));
  app.route('/', liveRoutes);
  app.doc31('/api/v1/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Rampwise', version: '1' },
    servers: [{ url: '../..' }],
  });
  app.get('/api/v1/plan.schema.json', (context) => context.json(planJsonSchema()));
  app.get(
    '/*',
    pageHeaders,
    async (context, next) => {
      await next();
      // Files under assets/ have their content's hash in their names.
      const lasting = context.res.ok && context.req.path.startsWith('/assets/');
      context.header('cache-control', lasting ? 'public, max-age=31536000, immutable' : 'no-cache');
    },
    serveStatic({ root: WEB_ROOT }),
  );
  app.notFound(({ req }) =>
    problemResponse(problem(404, `There is no ${req.method} route here. /api/v1/openapi.json lists the routes.`)),
  );
  app.onError((error) => {
    logFault(error);
    return problemResponse(OUR_FAULT);
  });
  return app;
}
