import type { ReactElement } from 'react';
import { Button } from './button.tsx';

interface ProgressProps {
  label: string;
  /** From 0 to 1. Without it, the bar shows only that work goes on. */
  value?: number;
  onCancel?: () => void;
}

export function Progress({ label, value, onCancel }: ProgressProps): ReactElement {
  return (
    <div className="progress row">
      <span>{label}</span>
      <progress aria-label={label} value={value} />
      {value !== undefined && <span className="mono muted">{Math.floor(value * 100)}%</span>}
      {onCancel && (
        <Button small onClick={() => onCancel()}>
          Cancel
        </Button>
      )}
    </div>
  );
}
