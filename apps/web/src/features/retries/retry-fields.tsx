import { DEFAULT_RETRY_CONFIG, planDuration, SERVICE_LIMITS } from '@rampwise/engine';
import type { ReactNode } from 'react';
import { DurationField, NumberField } from '../../ui/typed-fields.tsx';
import { type RetrySettings, trySettings, useRetryDraft } from './retry-draft.ts';

export function RetryFields({ queueId, settings }: { queueId: string; settings: RetrySettings }): ReactNode {
  const latency = useRetryDraft((state) => state.latency);
  const count = (key: 'maxAttempts' | 'maxDoublings', label: string, hint: string): ReactNode => (
    <NumberField
      label={label}
      hint={hint}
      value={settings[key]}
      fallback={DEFAULT_RETRY_CONFIG[key]}
      onChange={(value) => trySettings(queueId, { [key]: value })}
    />
  );
  const length = (key: 'maxRetryDuration' | 'minBackoff' | 'maxBackoff', label: string, hint: string): ReactNode => (
    <DurationField
      label={label}
      hint={hint}
      value={settings[key]}
      fallback={planDuration(DEFAULT_RETRY_CONFIG[key])}
      onChange={(value) => trySettings(queueId, { [key]: value })}
    />
  );
  return (
    <div key={queueId} className="fields retry-fields">
      {count('maxAttempts', 'Max attempts', '-1 is unlimited.')}
      {length('maxRetryDuration', 'Max retry duration', '0s is unlimited.')}
      {length('minBackoff', 'Min backoff', 'The first wait.')}
      {length('maxBackoff', 'Max backoff', 'The longest wait.')}
      {count('maxDoublings', 'Max doublings', 'Then waits grow linearly.')}
      <DurationField
        label="Time to fail"
        hint="Of each attempt."
        value={latency}
        fallback="0s"
        max={SERVICE_LIMITS.dispatchDeadlineSeconds.appEngine}
        onChange={(value) => useRetryDraft.setState({ latency: value })}
      />
    </div>
  );
}
