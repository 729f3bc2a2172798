import { formatCount } from '../../base/format.ts';
import { LOG_CONDITIONS } from '../../formulas/monitoring.ts';
import { analyzeTaskNames, HASH_PREFIX_SCHEME, hashPrefixedName } from '../../formulas/task-names.ts';
import type { QueueSetup, Setup } from '../../model/setup.ts';
import type { Finding } from '../../result/schema.ts';
import { confirmCreations, logsOf, wholeRun } from '../wording.ts';

const quoted = (name = ''): string => JSON.stringify(name.length > 60 ? `${name.slice(0, 60)}…` : name);

/** Judges the sample of names that a producer gives its tasks. Google publishes no figures for their cost. */
export function taskNames(setup: Setup, queue: QueueSetup): Finding[] {
  const names = (queue.written.taskNames ?? []).filter((name) => name.trim());
  if (!names.length) return [];
  const { count, pattern, sharedPrefix, collisions, invalid } = analyzeTaskNames(names);
  const field = `${queue.path}.taskNames`;
  const common = { subject: queue.id, ...wholeRun(setup), field };
  const sample = formatCount(count, 'name');
  const confirm = {
    ...confirmCreations(
      'errors rise with the rate. No metric has the latency of creation, so time it in the producer.',
    ),
    logFilter: logsOf(setup, queue, LOG_CONDITIONS.creations),
  };
  const fix = {
    label: 'Put a hash in front of each name',
    edits: [{ path: field, value: names.map(hashPrefixedName) }],
  };
  const findings: Finding[] = [
    pattern === 'sequential'
      ? {
          rule: 'sequential-names',
          severity: 'warning',
          ...common,
          message: `The task names of ${queue.name} are sequential, which Google says makes creation much slower and more likely to fail. Leave tasks unnamed, or use ${HASH_PREFIX_SCHEME}. Any name of your own, even a hashed one, still slows creation.`,
          arithmetic: `In a sample of ${sample}, those created one after another sort side by side. ${quoted(names[0])} would become ${quoted(hashPrefixedName(names[0] ?? ''))}.`,
          confirm,
          fix,
        }
      : {
          rule: 'named-tasks',
          severity: 'info',
          ...common,
          message: `The tasks of ${queue.name} have names of your own, and the check for duplicates slows their creation. Google gives no figure, so none is simulated. Leave them unnamed unless you need that check.`,
          arithmetic: {
            'shared-prefix': `The ${sample} are in no order, but all begin with ${quoted(sharedPrefix)}; Google advises a well-spread prefix.`,
            distributed: `The ${sample} are well spread, as Google advises.`,
            unknown: 'The sample is too small to tell whether the names are sequential: give ten or more.',
          }[pattern],
          confirm,
        },
  ];
  const refused = [
    {
      rule: 'repeated-names',
      found: collisions,
      code: 'ALREADY_EXISTS',
      why: 'a name is held for up to 24 hours after its task ends, or 9 days in a queue made by queue.yaml',
    },
    {
      rule: 'invalid-names',
      found: invalid,
      code: 'INVALID_ARGUMENT',
      why: 'a name is 1 to 500 letters, digits, hyphens and underscores',
    },
  ];
  for (const { rule, found, code, why } of refused.filter((each) => each.found.length)) {
    findings.push({
      rule,
      severity: 'warning',
      ...common,
      message: `Some tasks of ${queue.name} would never be created, because ${why}.`,
      arithmetic: `${found.length} of ${sample} ${rule === 'repeated-names' ? 'came more than once' : 'would be refused'}, such as ${quoted(found[0])}.`,
      confirm: confirmCreations(`calls end in ${code}.`),
    });
  }
  return findings;
}
