import { formatMoment } from '../base/format.ts';
import { THROTTLED_PROFILES, type ThrottledProfile } from '../policy/profiles.ts';
import type { Finding, ProfileResult, Result, Verdict } from '../result/schema.ts';
import { inOrder } from './order.ts';
import { summaryOf } from './summary.ts';
import { firstSentence, lowerFirst } from './wording.ts';

type Profiles = Record<ThrottledProfile, ProfileResult>;

const WORST_FIRST: Verdict[] = ['fail', 'warn', 'pass'];
const VERBS: Record<Verdict, string> = { fail: 'fails', warn: 'is at risk', pass: 'passes' };

/** As in `fails under slow but passes under typical and fast`. */
function split(profiles: Profiles): string {
  const parts = WORST_FIRST.flatMap((verdict) => {
    const names = THROTTLED_PROFILES.filter((name) => profiles[name].verdict === verdict);
    return names.length ? [`${VERBS[verdict]} under ${names.join(' and ')}`] : [];
  });
  return `${parts.slice(0, -1).join(', ')} but ${parts.at(-1)}`;
}

function dependsOnProfile(profiles: Profiles, name: ThrottledProfile, reason: Finding): Finding {
  const times = THROTTLED_PROFILES.map((each) => {
    const { finishedAt, drainedAt } = profiles[each];
    if (finishedAt !== null) return `${each} finishes at ${formatMoment(finishedAt)}`;
    return drainedAt === null
      ? `${each} is still behind at the end`
      : `${each} keeps up from ${formatMoment(drainedAt)}`;
  });
  return {
    ...reason,
    rule: 'profile-dependent',
    message: `The verdict depends on throttling that Google does not publish: the plan ${split(profiles)}. Under ${name}, ${lowerFirst(reason.message)}`,
    arithmetic: `${reason.arithmetic ?? ''} By profile: ${times.join(', ')}.`.trim(),
  };
}

/** The figures are typical's, the verdict is the gravest of any profile, and finish times become a range. */
export function combineProfiles(profiles: Profiles): Result {
  const { slow, typical, fast } = profiles;
  const all = [typical, slow, fast];
  const verdict = WORST_FIRST.find((each) => all.some((result) => result.verdict === each)) ?? typical.verdict;
  const name = (['typical', 'slow', 'fast'] as const).find((each) => profiles[each].verdict === verdict) ?? 'typical';
  const [reason] = profiles[name].findings;
  if (!reason || all.every((result) => result.verdict === verdict))
    return { ...typical, summary: summaryOf(typical, typical.findings, all), profiles };
  const finding = dependsOnProfile(profiles, name, reason);
  return {
    ...typical,
    verdict,
    summary: `The verdict depends on throttling that Google does not publish: the plan ${split(profiles)}, and under ${name} ${lowerFirst(firstSentence(reason.message))}.`,
    // Where typical is the worst, its own finding holds the fix and stays first.
    findings: inOrder(
      name === 'typical'
        ? [...typical.findings, { ...finding, severity: 'warning', fix: undefined }]
        : [finding, ...typical.findings],
    ),
    profiles,
  };
}
