import { runInNewContext } from 'node:vm';

/** Evaluates a k6 script with nothing but its environment in scope, and gives its options. */
export function loadK6(script) {
  const body = script
    .replace(/^import http .*$/m, '')
    .replace(/^export const/m, 'const')
    .replace(/^export default function/m, 'function iteration');
  return JSON.parse(runInNewContext(`${body}\nJSON.stringify(options)`, { __ENV: { PRODUCER_URL: 'unused' } }));
}
