import type { Duration } from '@rampwise/engine';
import type { ChangeEvent, ReactElement } from 'react';
import { Field, type FieldProps } from './field.tsx';
import { DURATION_NOTATION, type Notation, NUMBER_NOTATION, SHARE_NOTATION, TEXT_NOTATION } from './notation.ts';
import { useTypedText } from './use-typed-text.ts';

interface TypedFieldProps<Value> extends FieldProps {
  /** A string is shown as it stands, so that an owner can hand back text that could not be read. */
  value: Value | string | undefined;
  /** Gets undefined when the field is emptied. */
  onChange: (value: Value | undefined) => void;
  onUnreadable?: (text: string) => void;
  /** What applies while the field is empty. */
  fallback?: Value | string;
  /** In the value's own terms: seconds for a duration, 0 to 1 for a share. */
  min?: number;
  max?: number;
  /** Says what is wrong with a value that reads well but will not do. */
  check?: (value: Value) => string | undefined;
  disabled?: boolean;
  /** Above 1, the field takes several lines. */
  rows?: number;
}

export function TypedField<Value>(props: TypedFieldProps<Value> & { notation: Notation<Value> }): ReactElement {
  const {
    notation,
    value,
    onChange,
    onUnreadable,
    fallback,
    min,
    max,
    check,
    disabled,
    rows = 1,
    error,
    ...field
  } = props;
  const [typed, setTyped] = useTypedText(value);
  const spell = (shown: Value | string | undefined): string =>
    shown === undefined ? '' : typeof shown === 'string' ? shown : notation.write(shown);
  const faultIn = (text: string): string | undefined => {
    if (!text.trim()) return undefined;
    const read = notation.read(text);
    if (read === undefined) return notation.advice;
    const size = notation.size?.(read) ?? 0;
    if (min !== undefined && size < min) return `Must be at least ${spell(min as Value)}.`;
    return max !== undefined && size > max ? `Must be at most ${spell(max as Value)}.` : check?.(read);
  };
  const text = typed ?? spell(value);
  const fault = faultIn(text);
  const input = {
    value: text,
    placeholder: spell(fallback),
    disabled,
    spellCheck: false,
    autoComplete: 'off',
    autoCapitalize: 'off',
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void {
      setTyped(target.value);
      if (faultIn(target.value)) onUnreadable?.(target.value);
      else onChange(target.value.trim() ? notation.read(target.value) : undefined);
    },
    onBlur(): void {
      if (!fault) setTyped(undefined);
    },
  };
  return (
    <Field {...field} error={fault ?? error}>
      {(control) =>
        rows > 1 ? (
          <textarea {...control} {...input} rows={rows} />
        ) : (
          <input {...control} {...input} data-figure={Boolean(notation.size)} />
        )
      }
    </Field>
  );
}

export const NumberField = (props: TypedFieldProps<number>): ReactElement => (
  <TypedField notation={NUMBER_NOTATION} {...props} />
);

export const ShareField = (props: TypedFieldProps<number>): ReactElement => (
  <TypedField notation={SHARE_NOTATION} unit="%" {...props} />
);

export const DurationField = (props: TypedFieldProps<Duration>): ReactElement => (
  <TypedField notation={DURATION_NOTATION} {...props} />
);

export const TextField = (props: TypedFieldProps<string>): ReactElement => (
  <TypedField notation={TEXT_NOTATION} {...props} />
);
