import type { Problem } from '@rampwise/engine';

/** RFC 9457 problem details, as the API sends them. */
interface ProblemDetails {
  title: string;
  status: number;
  detail?: string;
  errors?: Problem[];
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly title: string;
  /** 0 when the server could not be reached. */
  readonly status: number;
  readonly detail: string;
  readonly problems: Problem[];

  constructor({ title, status, detail = '', errors = [] }: ProblemDetails) {
    super(detail || title);
    this.title = title;
    this.status = status;
    this.detail = detail;
    this.problems = errors;
  }
}

const unreachable = (): ApiError =>
  new ApiError({
    title: 'The Rampwise server is not answering',
    status: 0,
    detail: 'Your edits are kept. Check that it is still running.',
  });

/** Turns a broken connection into an ApiError, and lets a cancellation through. */
async function overNetwork<Value>(work: Promise<Value>, signal: AbortSignal | null | undefined): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    throw signal?.aborted || error instanceof ApiError ? error : unreachable();
  }
}

async function refusal(response: Response): Promise<ApiError> {
  const { status } = response;
  // A proxy in front of the server answers in its own words, and the /v2 routes in Google's.
  const body: (Partial<ProblemDetails> & { error?: { message?: string } }) | null = await response
    .json()
    .catch(() => null);
  const detail = body?.detail ?? body?.error?.message ?? 'If there is a proxy in front of Rampwise, look at its log.';
  return new ApiError({ title: body?.title ?? `The server answered ${status}`, status, detail, errors: body?.errors });
}

/** `fetch` that throws an ApiError unless the answer is a success. The path is relative to the page. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await overNetwork(fetch(path, init), init.signal);
  if (!response.ok) throw await refusal(response);
  return response;
}

async function readStream<Answer>(
  body: ReadableStream<BufferSource>,
  onProgress: (done: number) => void,
): Promise<Answer> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const [first, ...rest] = chunk.value.split('\n');
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const message: { progress: number } | { result: Answer } | { problem: ProblemDetails } = JSON.parse(line);
      if ('result' in message) return message.result;
      if ('problem' in message) throw new ApiError(message.problem);
      onProgress(message.progress);
    }
  }
  throw unreachable();
}

interface PostOptions {
  query?: Record<string, string | number | undefined>;
  signal?: AbortSignal;
  /** Gets the share of the work that is done. */
  onProgress?: (done: number) => void;
}

/** Runs one of the API's jobs, such as `simulations`. */
export async function post<Answer>(
  name: string,
  body: unknown,
  { query = {}, signal, onProgress }: PostOptions = {},
): Promise<Answer> {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  ).toString();
  const response = await request(`api/v1/${name}${search && `?${search}`}`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Accept: onProgress ? 'application/x-ndjson' : 'application/json' },
    body: JSON.stringify(body),
    signal,
  });
  return overNetwork<Answer>(
    onProgress && response.body ? readStream(response.body, onProgress) : response.json(),
    signal,
  );
}
