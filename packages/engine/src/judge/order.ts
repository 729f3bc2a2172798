import { rounded } from '../record/sampler.ts';
import type { Finding, Verdict } from '../result/schema.ts';

const SEVERITIES: Finding['severity'][] = ['error', 'warning', 'info'];

/** Most severe first, and otherwise as given. Fields that a rule left undefined are taken out. */
export const inOrder = (findings: Finding[]): Finding[] =>
  SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity)).map(
    ({ fix, field, ...finding }) => ({
      ...finding,
      from: rounded(finding.from),
      to: rounded(Math.max(finding.from, finding.to)),
      ...(field && { field }),
      ...(fix?.edits.length && { fix }),
    }),
  );

export const isError = ({ severity }: Finding): boolean => severity === 'error';

export function verdictOf(findings: Finding[]): Verdict {
  if (findings.some(isError)) return 'fail';
  return findings.some(({ severity }) => severity === 'warning') ? 'warn' : 'pass';
}
