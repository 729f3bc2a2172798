import type { ReactElement, ReactNode } from 'react';

interface FormProps {
  label: string;
  onSubmit: () => void;
  children: ReactNode;
}

/** A field keeps its last good value while it shows a fault, so submitting goes to that field instead. */
export function Form({ label, onSubmit, children }: FormProps): ReactElement {
  return (
    <form
      className="stack"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        const faulty = event.currentTarget.querySelector<HTMLElement>('[aria-invalid="true"]');
        if (faulty) faulty.focus();
        else onSubmit();
      }}
    >
      {children}
    </form>
  );
}
