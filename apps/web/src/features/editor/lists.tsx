import type { Plan } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { eventSummary, queueSummary, targetSummary, trafficSummary } from '../../state/summaries.ts';
import { EntryForm, TargetForm } from './entry-forms.tsx';
import { type ListName, unusedId } from './restructure.ts';
import type { Place } from './spec.ts';
import { EVENT_FIELDS, EVENT_KINDS } from './tables/event.ts';
import { QUEUE_FIELDS } from './tables/queue.ts';
import { PRESETS, presetOf } from './tables/target.ts';
import { TRAFFIC_FIELDS, TRAFFIC_KINDS } from './tables/traffic.ts';

export type Entry<Name extends ListName> = NonNullable<Plan[Name]>[number];

/** How one of the plan's lists is edited. */
export interface ListView<Name extends ListName = ListName> {
  name: Name;
  title: string;
  noun: string;
  /** Shown while the list is empty. */
  invitation?: string;
  titleOf(entry: Entry<Name>): string;
  /** Called only on an entry that has no problems. */
  summarise(entry: Entry<Name>): string;
  start(plan: Plan): object;
  form(place: Place): ReactElement;
}

const TRAFFIC: ListView<'traffic'> = {
  name: 'traffic',
  title: 'Traffic',
  noun: 'traffic source',
  invitation: 'No tasks arrive yet. Add a steady rate, a ramp, a batch or a trace.',
  titleOf: ({ kind }) => TRAFFIC_KINDS[kind].label,
  summarise: trafficSummary,
  start: (plan) => ({ kind: 'steady', ...TRAFFIC_KINDS.steady.start(plan) }),
  form: (place) => <EntryForm specs={TRAFFIC_FIELDS} place={place} />,
};

const QUEUES: ListView<'queues'> = {
  name: 'queues',
  title: 'Queues',
  noun: 'queue',
  titleOf: ({ id }) => id,
  summarise: queueSummary,
  start: ({ queues, targets }) => ({ id: unusedId(queues, 'new-queue'), target: targets[0]?.id }),
  form: (place) => <EntryForm specs={QUEUE_FIELDS} place={place} />,
};

const TARGETS: ListView<'targets'> = {
  name: 'targets',
  title: 'Targets',
  noun: 'target',
  titleOf: ({ id }) => id,
  summarise: (target) => targetSummary(target, PRESETS[presetOf(target)].label),
  start: ({ targets }) => ({ id: unusedId(targets, 'new-target'), ...PRESETS.cloudRun.settings }),
  form: (place) => <TargetForm place={place} />,
};

const EVENTS: ListView<'events'> = {
  name: 'events',
  title: 'Events',
  noun: 'event',
  invitation: 'None. Add a pause, a change of settings or an outage.',
  titleOf: ({ kind }) => EVENT_KINDS[kind].label,
  summarise: eventSummary,
  start: (plan) => ({ kind: 'pause', ...EVENT_KINDS.pause.start(plan) }),
  form: (place) => <EntryForm specs={EVENT_FIELDS} place={place} />,
};

/** In the order in which a task meets them. */
export const LISTS: ListView[] = [TRAFFIC, QUEUES, TARGETS, EVENTS];
