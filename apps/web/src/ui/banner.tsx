import { X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { type Tone, ToneIcon } from './tone.tsx';

interface BannerProps {
  tone: Tone;
  title?: string;
  action?: ReactNode;
  onDismiss?: () => void;
  children?: ReactNode;
}

export function Banner({ tone, title, action, onDismiss, children }: BannerProps): ReactElement {
  return (
    <div className="banner" data-tone={tone} role={tone === 'fail' ? 'alert' : 'status'}>
      <ToneIcon tone={tone} />
      <div className="banner-text">
        {title && <strong>{title} </strong>}
        {children}
      </div>
      {action}
      {onDismiss && <IconButton small label="Dismiss" icon={X} onClick={onDismiss} />}
    </div>
  );
}
