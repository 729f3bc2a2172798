import type { Driver } from '../record/driver.ts';

export const runFlow: Driver = () => {
  throw new Error('The flow driver is not available yet.');
};
