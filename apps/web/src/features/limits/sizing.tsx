import {
  type Duration,
  formatDuration,
  formatNumber,
  formatRate,
  formatShare,
  LIMITS,
  latencyOf,
  meanLatency,
  type Plan,
  type PlanQueue,
  type PlanTarget,
  planDuration,
  type QueueResult,
  rateLimitsOf,
  SERVICE_LIMITS,
  seconds,
} from '@rampwise/engine';
import { type Load, sizeInstances, sizeQueues } from '@rampwise/engine/formulas';
import { type ReactNode, useState } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { Panel } from '../../ui/panel.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { DurationField, NumberField, ShareField } from '../../ui/typed-fields.tsx';
import { peakRate } from './peak-rate.ts';

const USUAL_UTILIZATION = 0.8;
const CLOUD_RUN_CONCURRENCY = 80;

interface Need {
  what: string;
  least: number;
  comfortable: number;
  has?: number;
  arithmetic: string;
}

function needsOf(load: Required<Load>, perInstance: number, queue: PlanQueue, target: PlanTarget): Need[] {
  const { rate, latency } = load;
  const [least, comfortable] = [sizeQueues({ rate, latency }), sizeQueues(load)];
  const instances = sizeInstances(least.inFlight, perInstance);
  const [count, limits] = [queue.count ?? 1, rateLimitsOf(queue)];
  const bySlots = least.inFlight / SERVICE_LIMITS.concurrentDispatches > rate / SERVICE_LIMITS.dispatchesPerSecond;
  return [
    {
      what: 'Queues',
      least: least.queues,
      comfortable: comfortable.queues,
      has: count,
      arithmetic: bySlots
        ? `${formatNumber(least.inFlight)} in flight ÷ ${formatNumber(SERVICE_LIMITS.concurrentDispatches)}, the most a queue takes`
        : `${formatRate(rate)} ÷ ${formatRate(SERVICE_LIMITS.dispatchesPerSecond)}, the most a queue takes`,
    },
    {
      what: 'Dispatches/s, in all',
      least: rate,
      comfortable: rate / load.utilization,
      has: count * limits.maxDispatchesPerSecond,
      arithmetic: `${formatRate(comfortable.ratePerQueue)} in each of ${formatNumber(comfortable.queues)}, with headroom`,
    },
    {
      what: 'Slots, in all',
      least: Math.ceil(least.inFlight),
      comfortable: comfortable.slotsPerQueue * comfortable.queues,
      has: count * limits.maxConcurrentDispatches,
      arithmetic: `${formatRate(rate)} × ${formatDuration(latency)}; ${formatNumber(comfortable.slotsPerQueue)} in each, with headroom`,
    },
    {
      what: `Instances of ${target.id}`,
      least: instances.full,
      comfortable: instances.aimedFor,
      has: target.capacity?.kind === 'autoscaled' ? target.capacity.maxInstances : undefined,
      arithmetic: `${formatNumber(least.inFlight)} in flight ÷ ${perInstance}; headroom is the autoscaler's own`,
    },
  ];
}

function Status({ need: { least, comfortable, has } }: { need: Need }): ReactNode {
  if (has === undefined) return null;
  if (has < least) return <Badge tone="fail">Too few</Badge>;
  return has < comfortable ? <Badge tone="warn">Tight</Badge> : <Badge tone="pass">Enough</Badge>;
}

const COLUMNS: Column<Need>[] = [
  { header: 'Needed', cell: ({ what }) => what },
  { header: 'At least', numeric: true, cell: ({ least }) => formatNumber(least) },
  { header: 'With headroom', numeric: true, cell: ({ comfortable }) => formatNumber(comfortable) },
  { header: 'Plan starts with', numeric: true, cell: ({ has }) => (has === undefined ? '–' : formatNumber(has)) },
  { header: 'Status', cell: (need) => <Status need={need} /> },
  {
    header: 'Arithmetic',
    cell: ({ arithmetic }) => <span className="mono muted sizing-arithmetic">{arithmetic}</span>,
  },
];

/** The queues, slots and instances that a rate needs. It starts from the plan's figures, and changes no plan. */
export function Sizing({ plan, queue, step }: { plan: Plan; queue: QueueResult; step: number }): ReactNode {
  const [rate, setRate] = useState<number>();
  const [latency, setLatency] = useState<Duration>();
  const [utilization, setUtilization] = useState<number>();
  const [perInstance, setPerInstance] = useState<number>();
  const planned = plan.queues.find(({ id }) => id === queue.id);
  const target = plan.targets.find(({ id }) => id === planned?.target);
  if (!planned || !target) return null;

  const peak = peakRate(plan, queue, step);
  const mean = Number(meanLatency(latencyOf(target)).toPrecision(3));
  const ownConcurrency = target.capacity?.kind === 'autoscaled' ? target.capacity.concurrencyPerInstance : undefined;
  const concurrency = ownConcurrency ?? CLOUD_RUN_CONCURRENCY;
  const load = {
    rate: rate ?? peak.rate,
    latency: seconds(latency ?? mean),
    utilization: utilization ?? USUAL_UTILIZATION,
  };
  return (
    <Panel
      title="What the peak needs"
      note="By Little's law, for a warm queue. Type other figures to try them; the plan stays as it is."
    >
      <div className="stack">
        <div className="fields sizing-fields">
          <NumberField
            label="Peak rate"
            unit="/s"
            value={rate}
            fallback={peak.rate}
            min={0}
            max={LIMITS.tasksPerSecond}
            onChange={setRate}
            hint={`Busiest minute of ${peak.of}.${peak.of === 'creations' ? ' Add retries.' : ''}`}
          />
          <DurationField
            label="Mean latency"
            value={latency}
            fallback={planDuration(mean)}
            min={0.0001}
            onChange={setLatency}
            hint={target.latency ? `Of ${target.id}.` : 'Assumed: the plan gives none.'}
          />
          <ShareField
            label="Use of the limits"
            value={utilization}
            fallback={USUAL_UTILIZATION}
            min={0.01}
            max={1}
            onChange={setUtilization}
            hint={`Leaves ${formatShare(1 - load.utilization)} headroom.`}
          />
          <NumberField
            label="Requests per instance"
            value={perInstance}
            fallback={concurrency}
            min={1}
            onChange={setPerInstance}
            hint={ownConcurrency ? `Of ${target.id}.` : "Assumed: Cloud Run's default."}
          />
        </div>
        {load.rate > 0 ? (
          <Table
            caption="What the peak rate needs"
            columns={COLUMNS}
            rows={needsOf(load, perInstance ?? concurrency, planned, target)}
          />
        ) : (
          <p className="muted">No task reaches {queue.id} in this plan. Type a peak rate to size it.</p>
        )}
      </div>
    </Panel>
  );
}
