/** The governor's constants, with times in seconds. Google publishes none of them: each is an assumption. */
export interface GovernorConstants {
  startRate: number;
  interval: number;
  maxStep: number;
  idleAfter: number;
  spikeHeadroom: number | null;
  overloadShare: number;
  errorShare: number;
  cut: number;
}

/** The three that span the evidence. `off` has no governor. */
export const THROTTLED_PROFILES = ['slow', 'typical', 'fast'] as const;
export const PROFILE_NAMES = [...THROTTLED_PROFILES, 'off'] as const;
export type ThrottledProfile = (typeof THROTTLED_PROFILES)[number];
export type Profile = (typeof PROFILE_NAMES)[number];

/** The profiles that a plan has to hold under, given its own. The one whose figures are quoted comes first. */
export const profilesToHold = (own: Profile | undefined): [Profile, ...Profile[]] =>
  own === 'off' ? ['off'] : ['typical', 'slow', 'fast'];

export const PROFILES: Readonly<Record<ThrottledProfile, Readonly<GovernorConstants>>> = {
  slow: {
    startRate: 0.1,
    interval: 10,
    maxStep: 10,
    idleAfter: 120,
    spikeHeadroom: 2,
    overloadShare: 0.02,
    errorShare: 0.2,
    cut: 0,
  },
  typical: {
    startRate: 1,
    interval: 10,
    maxStep: 10,
    idleAfter: 300,
    spikeHeadroom: null,
    overloadShare: 0.1,
    errorShare: 0.5,
    cut: 0.5,
  },
  fast: {
    startRate: 1,
    interval: 10,
    maxStep: 100,
    idleAfter: 7 * 86_400,
    spikeHeadroom: null,
    overloadShare: 0.5,
    errorShare: 0.9,
    cut: 0.8,
  },
};

/** What each constant means and what its values rest on. */
export const GOVERNOR_EVIDENCE: Readonly<Record<keyof GovernorConstants, { label: string; basis: string }>> = {
  startRate: { label: 'Rate of a cold queue', basis: "0.1/s was measured once; Google's example is about 1/s." },
  interval: { label: 'Time between rate changes', basis: 'Measured once.' },
  maxStep: {
    label: 'Largest rise per change',
    basis: 'The one queue measured had a limit of 50/s and gained 10/s a step, so the step could scale with the limit.',
  },
  idleAfter: {
    label: 'Idle time before a queue is cold',
    basis: "Editions of Google's guide disagree: from minutes to more than a week.",
  },
  spikeHeadroom: {
    label: 'Headroom kept over recent traffic',
    basis: "Google's pages disagree on whether a warm queue ramps up to a spike or bursts.",
  },
  overloadShare: { label: 'Share of 429 and 503 that slows a queue', basis: 'Guessed.' },
  errorShare: { label: 'Share of all server errors that slows a queue', basis: 'Guessed.' },
  cut: { label: 'Share of the rate kept after errors', basis: 'Guessed. Google writes "reset", which would be 0.' },
};
