import { ASSUMED, LIMITS, type Plan } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { CheckField, ChoiceField } from '../../ui/choice-fields.tsx';
import { DurationField, NumberField } from '../../ui/typed-fields.tsx';
import { EVERY_QUEUE, type FirstLoad, latencyFault, loadedQueues, suggestedDuration } from './first-load.ts';

const KINDS = [
  { value: 'steady', label: 'A steady rate' },
  { value: 'batch', label: 'One batch' },
] as const;

interface LoadFieldsProps {
  plan: Plan;
  load: FirstLoad;
  onChange: (load: FirstLoad) => void;
}

export function LoadFields({ plan, load, onChange }: LoadFieldsProps): ReactElement {
  const set = (change: Partial<FirstLoad>): void => onChange({ ...load, ...change });
  const steady = load.kind === 'steady';
  const queues = plan.queues.map(({ id }) => ({ value: id, label: id }));
  const chosen = load.queue === EVERY_QUEUE ? EVERY_QUEUE : (loadedQueues(plan, load)[0]?.id ?? '');
  const fault = latencyFault(load);
  const lacksP50 = load.p50 === undefined;
  return (
    <>
      <div className="import-load">
        <ChoiceField label="Traffic" value={load.kind} options={KINDS} onChange={(kind) => set({ kind })} />
        <NumberField
          label={steady ? 'Tasks created' : 'Tasks in the batch'}
          unit={steady ? '/s' : 'tasks'}
          value={load.amount}
          min={0}
          max={steady ? LIMITS.tasksPerSecond : LIMITS.tasks}
          onChange={(amount) => set({ amount })}
        />
        {queues.length > 1 && (
          <ChoiceField
            label="Into"
            value={chosen}
            options={[...queues, { value: EVERY_QUEUE, label: 'Each queue' }]}
            onChange={(queue) => set({ queue })}
          />
        )}
        <DurationField
          label="Handler p50"
          value={load.p50}
          fallback={ASSUMED.latency.p50}
          min={0.001}
          error={lacksP50 ? fault : undefined}
          onChange={(p50) => set({ p50 })}
        />
        <DurationField
          label="Handler p95"
          value={load.p95}
          fallback={ASSUMED.latency.p95}
          min={0.001}
          error={lacksP50 ? undefined : fault}
          onChange={(p95) => set({ p95 })}
        />
        <DurationField
          label="Simulate for"
          value={load.duration}
          fallback={suggestedDuration(plan, load)}
          min={1}
          max={LIMITS.durationSeconds}
          onChange={(duration) => set({ duration })}
        />
      </div>
      <CheckField
        label="Already warm"
        hint="A queue that is dispatching at its limit now. A new or idle one starts slowly."
        checked={load.warm}
        onChange={(warm) => set({ warm })}
      />
    </>
  );
}
