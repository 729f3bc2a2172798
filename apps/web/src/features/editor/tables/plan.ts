import {
  DEFAULT_OBJECTIVES,
  formatRate,
  formatShare,
  GOVERNOR_EVIDENCE,
  PROFILES,
  planDuration,
  THROTTLED_PROFILES,
} from '@rampwise/engine';
import { choice, digits, duration, note, number, optionsOf, type Spec, share, type TypedSpec, text } from '../spec.ts';

export const PLAN_FIELDS: Spec[] = [
  text('name', 'Name', { wide: true }),
  duration('duration', 'Length of the run'),
  text('project', 'Project', { flag: '--project' }),
  text('location', 'Location', { flag: '--location' }),
  digits('seed', 'Seed', { hint: 'The same plan and seed give the same result.' }),
  { type: 'check', key: 'cmek', label: 'Tasks are encrypted with our own keys (CMEK)' },
  { type: 'prose', key: 'description', label: 'Description' },
];

export const OBJECTIVE_FIELDS: Spec[] = [
  duration('objectives.finishBy', 'Every task has ended by', { fallback: 'any time' }),
  duration('objectives.drainBy', 'Every queue keeps up from', { fallback: 'any time' }),
  duration('objectives.maxDelayP99', 'Longest p99 wait', {
    fallback: 'any',
    hint: 'From due time to first attempt, in each queue.',
  }),
  number('objectives.maxDropped', 'Most dropped', { unit: 'tasks', fallback: DEFAULT_OBJECTIVES.maxDropped }),
  share('objectives.maxRejectedShare', 'Most refused by a target', {
    fallback: DEFAULT_OBJECTIVES.maxRejectedShare,
    hint: 'Of its requests in any five minutes.',
  }),
];

type Constant = keyof typeof GOVERNOR_EVIDENCE;

const RATE = { type: 'number', unit: '/s', format: formatRate } as const;
const TIME = { type: 'duration', format: planDuration } as const;
const SHARE = { type: 'share', unit: '%', range: { min: 0, max: 1 }, format: formatShare } as const;

const CONSTANTS: Record<Constant, Pick<TypedSpec, 'type' | 'unit' | 'range'> & { format(value: number): string }> = {
  startRate: RATE,
  interval: TIME,
  maxStep: RATE,
  idleAfter: TIME,
  spikeHeadroom: { type: 'numberOrNone', unit: '×', format: (factor) => `${factor}×` },
  overloadShare: SHARE,
  errorShare: SHARE,
  cut: SHARE,
};

function constantField(name: Constant): Spec {
  const { format, ...control } = CONSTANTS[name];
  const { label, basis } = GOVERNOR_EVIDENCE[name];
  const values = THROTTLED_PROFILES.map((profile) => {
    const value = PROFILES[profile][name];
    return `${profile} ${value === null ? 'none' : format(value)}`;
  });
  return {
    ...control,
    key: `assumptions.${name}`,
    label,
    hint: `${values.join(' · ')}\n${basis}`,
    fallback({ assumptions }) {
      const profile = assumptions?.profile ?? 'typical';
      return profile === 'off' ? 'unused' : (PROFILES[profile][name] ?? 'none');
    },
  };
}

export const ASSUMPTION_FIELDS: Spec[] = [
  note(
    'Google ramps a cold queue and slows one whose target fails, but publishes no figures. Three profiles span the evidence; a number that you set holds in all of them.',
  ),
  choice(
    'assumptions.profile',
    'Profile',
    { slow: 'Slow', typical: 'Typical', fast: 'Fast', off: 'Off' },
    { fallback: 'typical' },
  ),
  ...(Object.keys(CONSTANTS) as Constant[]).map(constantField),
];

export const SOLVE_FIELDS: Spec[] = [
  {
    type: 'checks',
    key: 'solve.allow',
    label: 'Besides limits and timing, Fix plan may',
    options: optionsOf({ queueCount: 'Add queues to a group', minInstances: "Raise a target's minimum instances" }),
  },
];
