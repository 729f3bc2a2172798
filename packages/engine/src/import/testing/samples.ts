import { readFileSync } from 'node:fs';

export const sample = (name) => readFileSync(new URL(`../samples/${name}`, import.meta.url), 'utf8');

/** Each of these defines the same queue, receipts. */
export const RECEIPTS = {
  'describe.txt': 'gcloud or API output',
  'rest.json': 'gcloud or API output',
  'queue.yaml': 'queue.yaml',
  'queue.xml': 'queue.xml',
  'queues.sh': 'shell script',
  'queue.tf': 'Terraform',
  'state.json': 'terraform show -json',
  'config-connector.yaml': 'Config Connector',
  'crossplane.yaml': 'Crossplane',
  'Pulumi.yaml': 'Pulumi YAML',
};
