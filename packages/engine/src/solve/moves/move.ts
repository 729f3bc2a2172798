import { entry } from '../../base/lists.ts';
import type { Model } from '../../model/model.ts';
import type { Cause, QueueResult } from '../../result/schema.ts';
import type { Candidate } from '../candidate.ts';
import type { Strategy } from '../strategy.ts';
import type { Trial } from '../trial.ts';

/** Reads a trial and changes the strategy to answer one kind of fault. Returns whether it had anything to change. */
export type Move = (strategy: Strategy, trial: Trial, candidate: Candidate) => boolean;

export const fails = ({ errors }: Trial, ...rules: string[]): boolean =>
  errors.some(({ rule }) => rules.includes(rule));
export const resultsOf = ({ runs }: Trial, queue: number): QueueResult[] =>
  runs.map(({ result }) => entry(result.queues, queue));
export const queueIndexes = ({ model }: Trial): number[] => model.queues.map((_, queue) => queue);
export const limitedBy = (trial: Trial, queue: number, ...causes: Cause[]): boolean =>
  resultsOf(trial, queue).some((result) => result.limitedBy.some(({ cause }) => causes.includes(cause)));
export const allowed = ({ plan }: Model, what: 'queueCount' | 'minInstances'): boolean =>
  plan.solve?.allow?.includes(what) ?? false;
