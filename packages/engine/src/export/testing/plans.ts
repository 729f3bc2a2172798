import { onePlan } from '../../testing/plans.ts';

export const placedPlan = (parts) => onePlan({ duration: 60, project: 'demo', location: 'us-east1', ...parts });

export const update = (at, set, more = {}) => ({ kind: 'updateQueue', at, queue: 'q', set, ...more });

export const split = (steps, more = {}) => ({
  kind: 'split',
  queue: 'q',
  rate: 100,
  service: 'api',
  oldVersion: 'v1',
  newVersion: 'v2',
  steps,
  ...more,
});
