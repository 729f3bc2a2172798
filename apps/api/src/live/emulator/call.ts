import { z } from 'zod';
import { invalid } from './api-error.ts';
import type { Emulator } from './emulator.ts';
import { message, number, read } from './proto-json.ts';
import type { ApiVersion } from './queue-message.ts';

/** One API call, with its path taken apart and its body read. */
export interface Call {
  emulator: Emulator;
  version: ApiVersion;
  /** Resource names, as far as the path has them. */
  location: string;
  queue: string;
  taskId: string;
  /** With camelCase keys. */
  query: Record<string, string | undefined>;
  request: Request;
  body: Uint8Array;
}

/** Each runs at one instant of the clock and returns the reply's JSON. */
export type Method = (call: Call) => object;

export function jsonOf({ body }: Call): unknown {
  try {
    // The Node client sends the JSON text "" for a message with no fields.
    return JSON.parse(new TextDecoder().decode(body) || '{}') || {};
  } catch {
    throw invalid('Invalid JSON payload received.');
  }
}

const pageSizeMessage = message({ pageSize: number.pipe(z.int().min(0, 'It must not be negative.')) });

/** The items after the one that the page token names. `keyOf` must rise through `items`. */
export function pageOf<Item>(
  { query }: Call,
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
  largest: number,
): { page: Item[] | undefined; nextPageToken?: string } {
  const size = Math.min(largest, read(pageSizeMessage, { pageSize: query.pageSize }).pageSize || largest);
  const token = Buffer.from(query.pageToken ?? '', 'base64url').toString();
  if (query.pageToken && !token.startsWith('>')) throw invalid('pageToken is not one that this server gave out.');
  const after = token.slice(1);
  const page: Item[] = [];
  let last = '';
  for (const item of items) {
    const key = keyOf(item);
    if (key <= after) continue;
    if (page.length === size) return { page, nextPageToken: Buffer.from(`>${last}`).toString('base64url') };
    page.push(item);
    last = key;
  }
  return { page: page.length ? page : undefined };
}
