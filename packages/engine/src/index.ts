export { Clock, isTimeZone, readInstant } from './base/clock.ts';
export { type Duration, parseDuration, planDuration, seconds, tidy } from './base/duration.ts';
export {
  formatCount,
  formatDuration,
  formatMoment,
  formatMoney,
  formatNumber,
  formatRate,
  formatShare,
} from './base/format.ts';
export { describeProblem, InputError, type Problem } from './base/problem.ts';
export { shortName } from './base/short-name.ts';
export { suggest } from './base/suggest.ts';
export { isRule, type RuleName } from './judge/rule-names.ts';
export { LIMITS, SERVER_LIMITS, SERVICE_LIMITS, SERVICE_QUOTAS } from './limits.ts';
export { backtestQuote } from './plan/backtest.ts';
export { clockOf } from './plan/clock.ts';
export { applyEdits, diffPlans, type PlanEdit, valueAt } from './plan/edit.ts';
export { CLEARABLE_SETTINGS } from './plan/event-schema.ts';
export { decodePlan, encodePlan, planFromLink, planLink } from './plan/link.ts';
export { queueNames } from './plan/names.ts';
export { type Origin, originOf, withOrigins } from './plan/origins.ts';
export { checkPlan, parsePlan } from './plan/parse.ts';
export { HTTP_METHODS } from './plan/queue-schema.ts';
export { routeUrl } from './plan/routing.ts';
export { applyScenario } from './plan/scenario.ts';
export {
  type Plan,
  type PlanEvent,
  type PlanObjectives,
  type PlanQueue,
  type PlanQueueSettings,
  type PlanScenario,
  type PlanTarget,
  type PlanTargetSettings,
  type PlanTraffic,
  planJsonSchema,
  planSchema,
  SOLVE_LEVERS,
} from './plan/schema.ts';
export { ASSUMED, DEFAULT_OBJECTIVES, latencyOf, rateLimitsOf, retryConfigOf } from './plan/settings.ts';
export { checkShape } from './plan/shape-problems.ts';
export { meanLatency } from './policy/latency.ts';
export { GOVERNOR_EVIDENCE, PROFILE_NAMES, PROFILES, type Profile, THROTTLED_PROFILES } from './policy/profiles.ts';
export { RAMP_RULE } from './policy/ramp-rule.ts';
export {
  DEFAULT_DISPATCH_DEADLINE,
  DEFAULT_RATE_LIMITS,
  DEFAULT_RETRY_CONFIG,
  derivedBurst,
  type RateLimits,
  type RetryConfig,
} from './policy/settings.ts';
export { statusName } from './policy/status.ts';
export {
  type Bottleneck,
  CAUSES,
  type Cause,
  type Finding,
  findingSchema,
  type Harm,
  type LimitSpan,
  type Load,
  type ProfileResult,
  planEditSchema,
  problemSchema,
  type QueueResult,
  type Result,
  resultSchema,
  type Sampling,
  type SizingNeed,
  type Slack,
  type TargetResult,
  type Verdict,
} from './result/schema.ts';
export { counts, isError, worstFirst } from './result/standing.ts';
export { VERDICT_WORDS } from './result/verdict.ts';
export { atFullScale, curvesOf, describeTraffic } from './traffic/kinds.ts';
export { isSplit, SPLIT_PLATFORMS } from './traffic/split.ts';
