import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface ToolButtonProps {
  label: string;
  /** Shown in place of the label. */
  icon?: LucideIcon;
  text?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

/** A quiet button for a chart's own controls, which must not compete with its data. */
export function ToolButton({ label, icon: Icon, text, pressed, disabled, onClick }: ToolButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="chart-tool"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {Icon ? <Icon size={15} aria-hidden /> : (text ?? label)}
    </button>
  );
}
