import type { AddressInfo } from 'node:net';
import { OpenAPIHono } from '@hono/zod-openapi';
import type { Plan, Profile } from '@rampwise/engine';

export interface LiveOptions {
  profile: Profile;
  /** Hosts beyond loopback that tasks may be sent to. */
  allowTargets: string[];
  token?: string;
  /** Its queues are created at start-up. */
  plan?: Plan;
  /** The server listens beyond loopback. */
  exposed: boolean;
}

export interface Live {
  /** To be mounted at the root. */
  routes: OpenAPIHono;
  /** Names the server's own address, to which nothing is ever delivered. */
  listening(address: AddressInfo): void;
  /** Finishes what is in flight, and says what was left. */
  close(): Promise<string>;
}

export function createLive(_options: LiveOptions): Live {
  return { routes: new OpenAPIHono(), listening: () => {}, close: async () => '' };
}
