import type { TextQuestion } from './question.ts';

/** Google: a new route takes up to a minute to apply. */
export const ROUTE_DELAY = 60;

export const HOST_QUESTION: TextQuestion = {
  kind: 'text',
  label: 'New host',
  default: 'worker-v2.example.com',
  pattern: /^([A-Za-z0-9][A-Za-z0-9.-]{0,252})?$/,
  expected: 'a host name with no scheme, port or path, such as worker.example.com',
  hint: 'gcloud run services describe: URL, without https://.',
};
