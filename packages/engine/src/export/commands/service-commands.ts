import { tidy } from '../../base/duration.ts';
import type { Plan, PlanTarget } from '../../plan/schema.ts';
import { platformOf, type Split } from '../splits.ts';
import { flag, locationFlag, placeholder, projectFlags, wrap } from './shell.ts';

const SPLIT_BY = { appEngineRandom: 'random', appEngineCookie: 'cookie', appEngineIp: 'ip' } as const;
const CLOUD_RUN_NAME = /^[a-z]([a-z0-9-]*[a-z0-9])?$/;

/** Sends a percentage that the platform accepts to the new version. The plan's schema keeps these names inert. */
export function setTraffic(plan: Plan, split: Split, percent: number): string {
  const platform = platformOf(split);
  const service = split.service ?? placeholder('SERVICE');
  const shares = [
    [split.newVersion ?? placeholder('NEW_VERSION'), percent],
    [split.oldVersion ?? placeholder('OLD_VERSION'), tidy(100 - percent)],
  ]
    // App Engine refuses a share of 0.
    .flatMap(([version, share]) => (share ? [`${version}=${share}`] : []))
    .join(',');
  if (platform === 'cloudRun') {
    const place = [...projectFlags(plan), locationFlag('region', plan.location)];
    return wrap(['gcloud run services update-traffic', service, ...place, `--to-revisions=${shares}`]);
  }
  const how = [`--splits=${shares}`, flag('split-by', SPLIT_BY[platform]), '--quiet'];
  return wrap(['gcloud app services set-traffic', service, ...projectFlags(plan), ...how]);
}

/** Takes an autoscaled HTTP target for the Cloud Run service of the same name. */
export function updateService(plan: Plan, target: PlanTarget, flags: string[]): string {
  const service = CLOUD_RUN_NAME.test(target.id) ? target.id : placeholder('TARGET_SERVICE');
  const place = [...projectFlags(plan), locationFlag('region', plan.location)];
  return wrap(['gcloud run services update', service, ...place, ...flags]);
}
