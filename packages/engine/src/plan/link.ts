import { base64urlnopad } from '@scure/base';
import { deflate, Inflate } from 'pako';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import { parsePlan, TOO_LARGE } from './parse.ts';
import type { Plan } from './schema.ts';

/** Names the encoding: JSON, then zlib, whose checksum exposes damage, then URL-safe base64. */
const CODEC = 'z1';
const DAMAGED =
  'This link is cut off or damaged, as happens when a chat or mail program wraps it. Ask for it again, or for the plan as a file.';

/** The value of `plan` in a link's fragment. */
export function encodePlan(plan: Plan): string {
  const json = new TextEncoder().encode(JSON.stringify(plan));
  if (json.length > LIMITS.planBytes) throw new InputError(TOO_LARGE);
  return `${CODEC}.${base64urlnopad.encode(deflate(json, { level: 9 }))}`;
}

/** Stops as soon as the limit is passed, so that a small link cannot expand without bound. */
function expand(packed: Uint8Array): string {
  const decoder = new TextDecoder();
  const inflater = new Inflate();
  let size = 0;
  let json = '';
  inflater.onData = (chunk: Uint8Array): void => {
    size += chunk.length;
    if (size > LIMITS.planBytes) throw new InputError(TOO_LARGE);
    json += decoder.decode(chunk, { stream: true });
  };
  inflater.push(packed, true);
  if (inflater.err || !inflater.ended) throw new InputError(DAMAGED);
  return json;
}

export function decodePlan(encoded: string): Plan {
  if (encoded.length > 2 * LIMITS.planBytes) throw new InputError(TOO_LARGE);
  const [, codec, payload = ''] = /^([a-z]\d+)\.(.*)$/s.exec(encoded) ?? [];
  if (codec && codec !== CODEC)
    throw new InputError('This link was made by a later Rampwise. Upgrade Rampwise to open it.');
  let value: unknown;
  try {
    // Prose leaves punctuation stuck to the end of a link, and mail wraps it.
    value = JSON.parse(expand(base64urlnopad.decode(payload.replace(/[\s.,;:!?)>\]'"]/g, ''))));
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(DAMAGED);
  }
  return parsePlan(value);
}

/** A link that holds the whole plan in its fragment, which browsers never send to a server. */
export function planLink(plan: Plan, base: string): string {
  const url = new URL(base);
  url.hash = `plan=${encodePlan(plan)}`;
  return url.href;
}

export function planFromLink(link: string): Plan {
  const encoded = new URLSearchParams(link.slice(link.indexOf('#') + 1)).get('plan');
  if (encoded === null) throw new InputError('This link holds no plan: it needs the part from "#plan=" to the end.');
  return decodePlan(encoded);
}
