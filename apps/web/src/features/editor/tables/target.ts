import { ASSUMED, type Plan, type PlanTarget, valueAt } from '@rampwise/engine';
import { unusedId } from '../restructure.ts';
import {
  choice,
  duration,
  group,
  type Kind,
  type KindSpec,
  type ListSpec,
  note,
  number,
  type Place,
  rate,
  type Spec,
  share,
} from '../spec.ts';

type Capacity = NonNullable<PlanTarget['capacity']>;
/** Where to read a number on one platform, by the field's key. */
type Sources = Record<string, { flag?: string; hint?: string }>;

const latency = (source?: string): KindSpec => ({
  type: 'kind',
  key: 'latency',
  label: 'Latency given as',
  fallback: ASSUMED.latency,
  kinds: {
    percentiles: {
      label: 'p50 and p95',
      fields: [
        duration('p50', 'Latency p50', { fallback: ASSUMED.latency.p50 }),
        duration('p95', 'Latency p95', { fallback: ASSUMED.latency.p95, hint: source }),
      ],
      start: () => ASSUMED.latency,
    },
    constant: {
      label: 'A constant',
      fields: [duration('value', 'Latency', { hint: source })],
      start: () => ({ value: ASSUMED.latency.p50 }),
    },
    exponential: {
      label: 'A mean',
      fields: [duration('mean', 'Mean latency', { hint: 'Exponentially distributed.' })],
      start: () => ({ mean: ASSUMED.latency.p50 }),
    },
  },
});

const CAPACITY_FIELDS: Record<Capacity['kind'], Spec[]> = {
  unlimited: [],
  concurrency: [number('limit', 'Most at once')],
  pool: [number('workers', 'Workers')],
  quota: [
    number('requests', 'Quota', { unit: 'calls' }),
    duration('per', 'Per rolling window of'),
    { type: 'check', key: 'retryAfter', label: 'Refusals carry Retry-After' },
  ],
  autoscaled: [
    number('concurrencyPerInstance', 'Requests per instance'),
    number('maxInstances', 'Max instances'),
    number('minInstances', 'Min instances'),
  ],
};

const SCALING: Spec[] = [
  duration('startup', 'Instance start-up time'),
  rate('scaleOut', 'Instances started', { fallback: ASSUMED.scaleOut, hint: 'Google publishes no figure.' }),
  duration('maxWait', 'Wait for an instance', {
    fallback: 'derived',
    hint: '10 s or 3.5 times the start-up time, whichever is longer.',
  }),
  number('overflowStatus', 'Answer after waiting', { fallback: 429 }),
];

const TIMEOUT = duration('timeout', 'Handler timeout', { fallback: 'none' });

const FAILURES: Spec[] = [
  share('errorRate', 'Attempts that fail', { fallback: 0, hint: 'Transient: a retry may succeed.' }),
  number('errorStatus', 'With status', { fallback: ASSUMED.errorStatus, hint: '429 and 503 slow the queue soonest.' }),
  share('poisonRate', 'Tasks that always fail', { fallback: 0 }),
];

/** The target whose settings are being edited, be it in its own entry or in an event. */
function handlerAt(plan: Plan, { index, patch }: Place): unknown {
  return valueAt(plan, patch ? `events[${index}].target` : `targets[${index}].id`);
}

const newCall: ListSpec['start'] = (plan, place) => {
  const callee = plan.targets.findLast(({ id, calls }) => id !== handlerAt(plan, place) && !calls);
  if (callee) return { item: { target: callee.id, perRequest: 1 } };
  const id = unusedId(plan.targets, 'new-database');
  return {
    item: { target: id, perRequest: 1 },
    needs: [{ path: 'targets[]', value: { id, ...PRESETS.database.settings } }],
  };
};

const newFanOut: ListSpec['start'] = (plan, place) => {
  const receiver = plan.queues.findLast(({ target }) => target !== handlerAt(plan, place));
  if (receiver) return { item: { queue: receiver.id, perTask: 10 } };
  const [id, target] = [unusedId(plan.queues, 'worker-queue'), unusedId(plan.targets, 'new-worker')];
  const needs = [
    { path: 'targets[]', value: { id: target } },
    { path: 'queues[]', value: { id, target } },
  ];
  return { item: { queue: id, perTask: 10 }, needs };
};

const DOWNSTREAM: Spec[] = [
  {
    type: 'list',
    key: 'calls',
    label: 'Call',
    hint: 'Load on another target, such as a database or a vendor.',
    fields: [
      choice('target', 'Calls', 'targets'),
      number('perRequest', 'Calls per request'),
      number('failStatus', 'Answer if it fails', { fallback: 'own status' }),
    ],
    start: newCall,
  },
  {
    type: 'list',
    key: 'enqueues',
    label: 'Fan-out',
    hint: 'Tasks that the handler creates as it finishes.',
    fields: [
      choice('queue', 'Creates tasks in', 'queues'),
      number('perTask', 'Tasks per request'),
      { type: 'check', key: 'named', label: 'Named, so a rerun cannot create them twice' },
    ],
    start: newFanOut,
  },
];

export interface Preset {
  label: string;
  /** Replace the target's own when the preset is chosen. */
  settings: Pick<PlanTarget, 'platform' | 'timeout' | 'capacity'>;
  overload: string;
  sources: Sources;
}

const autoscaled = (concurrencyPerInstance: number, maxInstances: number): Capacity & { kind: 'autoscaled' } => ({
  kind: 'autoscaled',
  minInstances: 0,
  maxInstances,
  concurrencyPerInstance,
  startup: '3s',
});

export const PRESETS = {
  unlimited: {
    label: 'Anything with no limit',
    settings: {},
    overload: 'Assumed to take any load. Choose a platform to see where it gives way.',
    sources: { latency: { hint: "From your handler's request logs or traces." } },
  },
  cloudRun: {
    label: 'Cloud Run',
    settings: { timeout: '300s', capacity: autoscaled(80, 100) },
    overload: 'When full, requests wait for an instance and then get 429.',
    sources: {
      latency: { hint: 'Metric run.googleapis.com/request_latencies.' },
      concurrencyPerInstance: { flag: '--concurrency' },
      maxInstances: { flag: '--max-instances' },
      minInstances: { flag: '--min-instances', hint: 'All three are in gcloud run services describe.' },
      startup: { hint: 'Metric run.googleapis.com/container/startup_latencies.' },
      timeout: { flag: '--timeout' },
    },
  },
  cloudFunctions: {
    label: 'Cloud Functions',
    settings: { timeout: '60s', capacity: autoscaled(1, 100) },
    overload: 'At the instance cap, requests wait and then get 429.',
    sources: {
      latency: { hint: "Execution time, on the function's Metrics tab." },
      concurrencyPerInstance: { flag: '--concurrency', hint: 'Always 1 on 1st gen. Firebase sets 80 on 2nd gen.' },
      maxInstances: { flag: '--max-instances' },
      minInstances: { flag: '--min-instances', hint: 'All three are in gcloud functions describe.' },
      startup: { hint: 'How much longer a cold start takes than a warm call.' },
      timeout: { flag: '--timeout' },
    },
  },
  appEngine: {
    label: 'App Engine',
    settings: { platform: 'appEngine', timeout: '10m', capacity: { ...autoscaled(10, 20), overflowStatus: 500 } },
    overload: 'When full, requests wait and then get 500. Here 429 does not slow the queue.',
    sources: {
      latency: { hint: 'Metric appengine.googleapis.com/http/server/response_latencies.' },
      concurrencyPerInstance: { flag: 'max_concurrent_requests' },
      maxInstances: { flag: 'max_instances' },
      minInstances: { flag: 'min_instances', hint: 'All three are under automatic_scaling in app.yaml.' },
      startup: { hint: 'The latency of loading requests in the request log.' },
    },
  },
  pool: {
    label: 'Fixed pool (GKE, VMs)',
    settings: { capacity: { kind: 'pool', workers: 100 } },
    overload: 'When full, requests wait their turn: it slows first, then times out.',
    sources: {
      latency: { hint: "At normal load, from your load balancer's backend latency." },
      workers: { hint: 'Pods or VMs times the workers or threads in each.' },
    },
  },
  quota: {
    label: 'Vendor API with a quota',
    settings: { capacity: { kind: 'quota', requests: 600, per: '1m' } },
    overload: 'Over the quota it answers 429 at once.',
    sources: {
      latency: { hint: "From your client's traces of the call." },
      requests: { hint: "From the vendor's rate-limit page, less what your other clients use." },
    },
  },
  database: {
    label: 'Database or hard limit',
    settings: { capacity: { kind: 'concurrency', limit: 100 } },
    overload:
      "Over the limit it refuses at once. To put it behind a handler, add a call under that handler's Downstream work.",
    sources: {
      latency: { hint: 'How long one call holds a connection, as in Query Insights.' },
      limit: { hint: 'max_connections, less what other clients hold.' },
    },
  },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;

const kindOf = ({ capacity }: Preset['settings']): Capacity['kind'] => capacity?.kind ?? 'unlimited';

/** A plan holds numbers, not the name of a preset. `chosen` settles it where several presets fit them. */
export function presetOf(target: Preset['settings'], chosen?: PresetName): PresetName {
  const ofKind = (Object.keys(PRESETS) as PresetName[]).filter(
    (name) => kindOf(PRESETS[name].settings) === kindOf(target),
  );
  if (target.capacity?.kind !== 'autoscaled') return ofKind[0] ?? 'unlimited';
  if (target.platform === 'appEngine') return 'appEngine';
  if (chosen === 'cloudRun' || chosen === 'cloudFunctions') return chosen;
  return target.capacity.concurrencyPerInstance === 1 ? 'cloudFunctions' : 'cloudRun';
}

/** At most five numbers stay in view; the rest fold away. */
export function targetFields({ settings, sources, overload }: Preset): Spec[] {
  const sourced = (specs: Spec[]): Spec[] =>
    specs.map((spec) => ('key' in spec ? { ...spec, ...sources[spec.key ?? ''] } : spec));
  const kind = kindOf(settings);
  return [
    note(overload),
    { type: 'id', key: 'id', label: 'Target ID', list: 'targets' },
    latency(sources.latency?.hint),
    { type: 'group', key: 'capacity', fields: sourced(CAPACITY_FIELDS[kind]) },
    ...(kind === 'autoscaled' ? [group('Scaling out', sourced(SCALING), { key: 'capacity' })] : []),
    group('Errors and timeout', sourced([...FAILURES, TIMEOUT])),
    group('Downstream work', DOWNSTREAM),
    group('Price and task type', [
      number('pricePerCall', 'Price per call', { unit: 'USD', fallback: 0 }),
      choice('platform', 'Task type', { http: 'HTTP', appEngine: 'App Engine' }, { fallback: 'http' }),
    ]),
  ];
}

const capacityKind = (label: string, preset: Preset, more: Spec[] = []): Kind => ({
  label,
  fields: [...CAPACITY_FIELDS[kindOf(preset.settings)], ...more],
  start: () => preset.settings.capacity ?? {},
});

/** What an event can change in a target. */
export const TARGET_CHANGES: Spec[] = [
  ...FAILURES,
  latency(),
  {
    type: 'kind',
    key: 'capacity',
    label: 'Capacity',
    kinds: {
      unlimited: capacityKind('No limit', PRESETS.unlimited),
      autoscaled: capacityKind('Autoscaled', PRESETS.cloudRun, SCALING),
      pool: capacityKind('Fixed pool', PRESETS.pool),
      quota: capacityKind('Quota', PRESETS.quota),
      concurrency: capacityKind('Hard limit', PRESETS.database),
    },
  },
  TIMEOUT,
  group('Downstream work', DOWNSTREAM),
];
