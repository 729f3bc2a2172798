import { type Draft, type Field, newDraft, readSettings, scalarOf } from './draft.ts';
import { documentText } from './pasted-text.ts';
import { fillPlaceholders, respellTemplates } from './placeholders.ts';
import type { Reading } from './reading.ts';
import type { ImportFile } from './schema.ts';
import { childAt, itemsOf, readYaml, type Tree, textAt } from './tree.ts';
import { Unknown } from './unknown.ts';

const FIRST_LINE = /^[ \t]*(\w+ *:( |$)|\{)/;

export const isConfigConnector = (text: string): boolean => /apiVersion"? *: *["']?cloudtasks\.cnrm\./.test(text);
export const isCrossplane = (text: string): boolean => /apiVersion"? *: *["']?cloudtasks\.gcp\./.test(text);

/** Takes the first of several places that may hold a field. */
function takeFirst(draft: Draft, field: Field, candidates: (Tree | undefined)[]): void {
  const tree = candidates.find((candidate) => candidate?.value);
  if (!tree) return;
  const value = scalarOf(tree, field);
  draft.fields.set(field, {
    value: value instanceof Unknown ? value : value.replace(/^projects\/(?=[^/]+$)/, ''),
    place: tree.place,
  });
}

function readConfigConnector(resource: Tree, reading: Reading): Draft {
  const draft = newDraft('kubernetes', resource.place);
  const spec = childAt(resource, 'spec');
  takeFirst(draft, 'name', [childAt(spec, 'resourceID'), childAt(resource, 'metadata', 'name')]);
  takeFirst(draft, 'project', [
    childAt(spec, 'projectRef', 'external'),
    childAt(resource, 'metadata', 'annotations', 'cnrm.cloud.google.com/project-id'),
  ]);
  if (spec) readSettings(draft, spec, reading);
  return draft;
}

function readCrossplane(resource: Tree, reading: Reading): Draft {
  const draft = newDraft('kubernetes', resource.place);
  const metadata = childAt(resource, 'metadata');
  takeFirst(draft, 'name', [
    childAt(metadata, 'annotations', 'crossplane.io/external-name'),
    childAt(metadata, 'name'),
  ]);
  for (const block of ['initProvider', 'forProvider']) {
    const settings = childAt(resource, 'spec', block);
    if (settings) readSettings(draft, settings, reading);
  }
  return draft;
}

function draftsOf(resource: Tree, reading: Reading): Draft[] {
  const [apiVersion, kind] = [textAt(resource, 'apiVersion') ?? '', textAt(resource, 'kind') ?? ''];
  if (apiVersion.startsWith('cloudtasks.') && /^(Cloud)?(Tasks)?Queue$/.test(kind))
    return [
      (apiVersion.includes('.cnrm.') ? readConfigConnector : readCrossplane)(
        fillPlaceholders(resource, reading),
        reading,
      ),
    ];
  if (apiVersion.startsWith('cloudtasks.'))
    reading.note('skipped', resource.place, `The kind "${kind.slice(0, 60)}" is neither TasksQueue nor Queue.`);
  if (kind === 'Composition')
    reading.note(
      'skipped',
      resource.place,
      'A Composition is patched in the cluster. Import "kubectl get queues.cloudtasks.gcp.upbound.io -o yaml".',
    );
  return itemsOf(childAt(resource, 'items')).flatMap((item) => draftsOf(item, reading));
}

/** Reads Config Connector's TasksQueue and Crossplane's Queue, among any other resources. */
export function readKubernetes({ name, text }: ImportFile, reading: Reading): Draft[] {
  const yaml = documentText(respellTemplates(text, name, reading), FIRST_LINE);
  return readYaml(yaml, { file: name }, reading).flatMap((resource) => draftsOf(resource, reading));
}
