import { apiDuration } from '../../base/duration.ts';
import type { PlanQueue, PlanQueueSettings } from '../../plan/schema.ts';
import { givenRetryConfig } from '../../plan/settings.ts';
import { flag } from './shell.ts';

/** The values of each of gcloud's flags; none where the setting is unset. */
type FlagValues = Record<string, string[]>;

/** gcloud's KEY:VALUE list. A value with a comma needs another separator, named first: `gcloud topic escaping`. */
function dictionary(entries: Record<string, string | number | undefined>): string[] {
  const pairs = Object.entries(entries).flatMap(([key, value]) => (value === undefined ? [] : [`${key}:${value}`]));
  if (!pairs.some((pair) => pair.includes(','))) return pairs.length ? [pairs.join(',')] : [];
  let separator = ';';
  // Longer ones start and end differently, so that the edge of a value cannot complete one early.
  for (let n = 1; pairs.some((pair) => pair.includes(separator)); n++) separator = `<${n}>`;
  return [`^${separator}^${pairs.join(separator)}`];
}

/** The API reads 0 and the empty string as unset. */
const given = (value: string | number | undefined): string[] => (value ? [String(value)] : []);
const givenDuration = (seconds: number | undefined): string[] => (seconds ? [apiDuration(seconds)] : []);

function retryValues({ retryConfig }: PlanQueueSettings): FlagValues {
  const retry = givenRetryConfig(retryConfig);
  return {
    'max-attempts': given(retry.maxAttempts),
    'max-retry-duration': givenDuration(Math.floor(retry.maxRetryDuration ?? 0)),
    'min-backoff': givenDuration(retry.minBackoff),
    'max-backoff': givenDuration(retry.maxBackoff),
    'max-doublings': given(retry.maxDoublings),
  };
}

const limitValues = (settings: PlanQueueSettings): FlagValues => ({
  'max-dispatches-per-second': given(settings.rateLimits?.maxDispatchesPerSecond),
  'max-concurrent-dispatches': given(settings.rateLimits?.maxConcurrentDispatches),
  ...retryValues(settings),
});

function routeValues({ httpTarget, appEngineRoutingOverride }: PlanQueueSettings): FlagValues {
  const uri = httpTarget?.uriOverride;
  return {
    'routing-override': dictionary({ ...appEngineRoutingOverride }),
    'http-uri-override': dictionary({
      scheme: uri?.scheme?.toLowerCase(),
      host: uri?.host,
      port: uri?.port,
      path: uri?.pathOverride?.path,
      query: uri?.queryOverride?.queryParams,
      mode: uri?.uriOverrideEnforceMode,
    }),
  };
}

const HEADERS = 'http-header-override';
const METHOD = 'http-method-override';
/** gcloud wants a token's account in any command that touches its audience or scope. */
const TOKENS = [
  ['http-oidc-service-account-email-override', 'http-oidc-token-audience-override'],
  ['http-oauth-service-account-email-override', 'http-oauth-token-scope-override'],
] as const;
/** gcloud drops the headers unless one of these is set in the same command. */
const HEADER_CARRIERS = [METHOD, TOKENS[0][0], TOKENS[1][0], 'http-uri-override'];

function flagValues(settings: PlanQueueSettings): FlagValues {
  const { httpMethod, headerOverrides = [], oidcToken, oauthToken } = settings.httpTarget ?? {};
  return {
    ...limitValues(settings),
    'log-sampling-ratio': given(settings.stackdriverLoggingConfig?.samplingRatio),
    ...routeValues(settings),
    [METHOD]: given(httpMethod),
    [HEADERS]: headerOverrides.map(({ header }) => `${header.key}: ${header.value}`),
    [TOKENS[0][0]]: given(oidcToken?.serviceAccountEmail),
    [TOKENS[0][1]]: given(oidcToken?.audience),
    [TOKENS[1][0]]: given(oauthToken?.serviceAccountEmail),
    [TOKENS[1][1]]: given(oauthToken?.scope),
  };
}

/** Sets each named flag, or clears it where the setting is unset. */
function spell(names: Set<string>, values: FlagValues): string[] {
  const isSet = (name: string): boolean => Boolean(values[name]?.length);
  const spelled = { ...values };
  for (const [account, detail] of TOKENS) if (names.has(detail)) names.add(account);
  if (names.has(HEADERS) && isSet(HEADERS) && !HEADER_CARRIERS.some((name) => names.has(name) && isSet(name))) {
    const carrier = HEADER_CARRIERS.find(isSet);
    // The API cannot tell this method from none, but gcloud can.
    if (!carrier) spelled[METHOD] = ['HTTP_METHOD_UNSPECIFIED'];
    names.add(carrier ?? METHOD);
  }
  return Object.entries(spelled)
    .filter(([name]) => names.has(name))
    .flatMap(([name, list]) => (list.length ? list.map((value) => flag(name, value)) : [`--clear-${name}`]));
}

const differing = (before: FlagValues, after: FlagValues): string[] =>
  Object.keys(after).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));

/** The flags of `gcloud tasks queues update` that turn one set of settings into another. From `{}`, those of `create`. */
export function changeFlags(before: PlanQueueSettings, after: PlanQueueSettings): string[] {
  const values = flagValues(after);
  return spell(new Set(differing(flagValues(before), values)), values);
}

/** A queue that is in use has settings of its own, which a plan that was not imported from it knows nothing of. */
export const keepsOwnSettings = ({ start = 'cold', imported }: PlanQueue): boolean => start !== 'cold' && !imported;

/**
 * The flags that bring a queue that exists to its settings at time 0. Retry settings are one policy, so stating one
 * states them all. Routing, credentials and logging are cleared only if `exact`: that a plan is silent on them is no
 * reason to take them from a queue in production.
 */
export function startFlags(queue: PlanQueue, exact = false): string[] {
  const values = flagValues(queue);
  const policy = queue.retryConfig ? retryValues({}) : {};
  const governed = exact ? values : keepsOwnSettings(queue) ? policy : limitValues({});
  return spell(new Set([...Object.keys(governed), ...differing(flagValues({}), values)]), values);
}

/** The settings that these flags return to their defaults, by the names of the flags that set them. */
export const clearedBy = (flags: string[]): string[] => flags.flatMap((each) => /^--clear-(.*)/.exec(each)?.[1] ?? []);

export const routeDiffers = (before: PlanQueueSettings, after: PlanQueueSettings): boolean =>
  differing(routeValues(before), routeValues(after)).length > 0;
