import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactElement } from 'react';

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'plain' | 'ghost';
  small?: boolean;
  icon?: LucideIcon;
}

export function Button({ variant, small, icon: Icon, className = '', children, ...rest }: ButtonProps): ReactElement {
  return (
    <button type="button" className={`button ${className}`} data-variant={variant} data-small={small} {...rest}>
      {Icon && <Icon size={small ? 14 : 16} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className = '',
  ...rest
}: ButtonProps & { label: string; icon: LucideIcon }): ReactElement {
  return <Button variant="ghost" className={`icon-button ${className}`} aria-label={label} title={label} {...rest} />;
}
