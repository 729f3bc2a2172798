export type Platform = 'http' | 'appEngine';

/** How an attempt's answer bears on the governor. */
export enum Signal {
  success,
  failure,
  error,
  overload,
}

export const TOO_MANY_REQUESTS = 429;
/** The status of any timeout: the dispatch deadline, the handler's own, or a gateway's. */
export const TIMED_OUT = 504;
/** Stands for an attempt that got no answer because the host could not be reached. */
export const UNREACHABLE = 0;

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/** Every answer but 2xx is retried; these are the ones that also slow the whole queue. */
export function signalOf(status: number, platform: Platform): Signal {
  if (isSuccess(status)) return Signal.success;
  if (status === TOO_MANY_REQUESTS) return platform === 'appEngine' ? Signal.failure : Signal.overload;
  if (status === 503) return Signal.overload;
  return status >= 500 || status === UNREACHABLE ? Signal.error : Signal.failure;
}

const STATUS_NAMES: Record<number, string> = {
  [UNREACHABLE]: 'UNKNOWN',
  403: 'PERMISSION_DENIED',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

/** The gRPC name that Monitoring and Logging show for an HTTP status, where it is documented or has been seen. */
export function statusName(status: number): string | undefined {
  return isSuccess(status) ? 'OK' : STATUS_NAMES[status];
}

/** The HTTP status behind a gRPC name in any letter case, where that is known. */
export function statusOfName(name: string): number | undefined {
  const wanted = name.toUpperCase();
  if (wanted === 'OK') return 200;
  const known = Object.entries(STATUS_NAMES).find(([, candidate]) => candidate === wanted);
  return known && Number(known[0]);
}
