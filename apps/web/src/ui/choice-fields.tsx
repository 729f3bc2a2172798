import { type ReactElement, type ReactNode, useId } from 'react';
import { Field, type FieldProps } from './field.tsx';

export interface Option<Value extends string = string> {
  value: Value;
  label: string;
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
  disabled?: boolean;
}

export function ChoiceField<Value extends string>({
  value,
  options,
  onChange,
  disabled,
  ...field
}: ChoiceProps<Value> & FieldProps): ReactElement {
  // Otherwise the browser would show the first option as if it were chosen.
  const shown = options.some((option) => option.value === value) ? options : [{ value, label: value }, ...options];
  return (
    <Field {...field}>
      {(control) => (
        <select
          {...control}
          value={value}
          disabled={disabled}
          onChange={(event) => onChange(event.target.value as Value)}
        >
          {shown.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** A few choices side by side. The label is for screen readers only. */
export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
  disabled,
}: ChoiceProps<Value>): ReactElement {
  const name = useId();
  return (
    <fieldset className="segmented" aria-label={label} disabled={disabled}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.label}
        </label>
      ))}
    </fieldset>
  );
}

interface CheckFieldProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  hint?: ReactNode;
}

export function CheckField({ label, checked, onChange, hint }: CheckFieldProps): ReactElement {
  const hintId = useId();
  return (
    <div className="field">
      <label className="check">
        <input
          type="checkbox"
          checked={checked}
          aria-describedby={hint ? hintId : undefined}
          onChange={(event) => onChange(event.target.checked)}
        />
        {label}
      </label>
      {hint && (
        <div className="field-notes" id={hintId}>
          {hint}
        </div>
      )}
    </div>
  );
}
