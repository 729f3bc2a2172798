import { type Plan, type PlanTraffic, seconds, tidy } from '@rampwise/engine';
import { GOOGLE_SPLIT, SPLIT_PRECISION, type SplitPlatform, splitTable } from '@rampwise/engine/formulas';
import { create } from 'zustand';
import { usePlan } from '../../state/plan-store.ts';

export type SplitTraffic = Extract<PlanTraffic, { kind: 'split' }>;

export interface Point {
  minute: number;
  versionPercent: number;
}

export interface Split {
  rate: number;
  share: number;
  /** Undefined takes any percentage. */
  platform?: SplitPlatform;
  /** Steps as edited. Undefined stands for the fastest that the rule allows. */
  points?: Point[];
}

export const PLATFORM_NAMES: Record<SplitPlatform, string> = {
  appEngineRandom: 'App Engine, random',
  appEngineCookie: 'App Engine, by cookie',
  appEngineIp: 'App Engine, by IP',
  cloudRun: 'Cloud Run',
};

/** What the user has made of the split. It outlives a change of tab, but not of document. */
export const useSplitDraft = create<{ split?: Split }>(() => ({}));

usePlan.subscribe((now, before) => {
  if (now.documentId !== before.documentId) useSplitDraft.setState({ split: undefined });
});

export const splitTrafficOf = (plan: Plan): SplitTraffic | undefined =>
  plan.traffic?.find((source) => source.kind === 'split');

/** The plan's own split, or else the example of Google's guide. */
export function startingSplit(plan: Plan): Split {
  const { rate, share = 1, platform, steps } = splitTrafficOf(plan) ?? {};
  if (!rate || !share || !steps?.length) {
    return { rate: GOOGLE_SPLIT.rate, share: GOOGLE_SPLIT.share, platform: 'appEngineRandom' };
  }
  const points = steps.map(([at, versionPercent]) => ({ minute: tidy(seconds(at) / 60), versionPercent }));
  return { rate, share, platform, points };
}

export function pointsOf({ rate, share, platform, points }: Split): Point[] {
  const fastest = (): Point[] => splitTable({ rate, share, precision: platform && SPLIT_PRECISION[platform] }).steps;
  return (points ?? fastest()).map(({ minute, versionPercent }) => ({ minute, versionPercent }));
}

/** Why a step cannot be used at all, whatever the rule says of it. */
export function faultOf(points: readonly Point[], index: number, platform?: SplitPlatform): string | undefined {
  const [point, before] = [points[index], points[index - 1]];
  if (!point) return undefined;
  if (before && point.minute <= before.minute) return `Must come after minute ${before.minute}`;
  if (!platform || Number.isInteger(tidy(point.versionPercent / SPLIT_PRECISION[platform]))) return undefined;
  return `The platform takes steps of ${SPLIT_PRECISION[platform]}%`;
}
