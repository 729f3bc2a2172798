import { type Duration, type PlanQueue, planDuration, type RetryConfig } from '@rampwise/engine';
import { create } from 'zustand';
import { usePlan } from '../../state/plan-store.ts';

export type RetrySettings = NonNullable<PlanQueue['retryConfig']>;

export interface RetryDraft {
  /** Settings being tried, by queue. One that is absent is still the plan's; one that is undefined was emptied. */
  tried: ReadonlyMap<string, RetrySettings>;
  latency?: Duration;
  outage?: Duration;
  giveUpBy?: Duration;
}

/** What the user is trying. It outlives a change of tab, but not of document. */
export const useRetryDraft = create<RetryDraft>(() => ({ tried: new Map() }));

usePlan.subscribe((now, before) => {
  if (now.documentId !== before.documentId) useRetryDraft.setState({ tried: new Map() }, true);
});

/** Adds to what is being tried on a queue; without settings, returns it to the plan's. */
export function trySettings(queueId: string, settings?: RetrySettings): void {
  useRetryDraft.setState(({ tried }) => ({
    tried: new Map(tried).set(queueId, settings ? { ...tried.get(queueId), ...settings } : {}),
  }));
}

/** As a plan spells them. */
export const settingsOf = (config: RetryConfig): RetrySettings => ({
  maxAttempts: config.maxAttempts,
  maxRetryDuration: config.maxRetryDuration ? planDuration(config.maxRetryDuration) : undefined,
  minBackoff: planDuration(config.minBackoff),
  maxBackoff: planDuration(config.maxBackoff),
  maxDoublings: config.maxDoublings,
});
