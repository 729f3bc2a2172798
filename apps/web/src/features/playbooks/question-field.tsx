import type { GivenAnswers, Question } from '@rampwise/engine/playbooks';
import type { ReactElement } from 'react';
import { CheckField, ChoiceField } from '../../ui/choice-fields.tsx';
import { TextArea } from '../../ui/field.tsx';
import { DurationField, NumberField, TextField } from '../../ui/typed-fields.tsx';

interface QuestionFieldProps {
  question: Question;
  given: GivenAnswers[string];
  error?: string;
  onAnswer: (value: GivenAnswers[string]) => void;
}

export function QuestionField({ question, given, error, onAnswer }: QuestionFieldProps): ReactElement {
  const field = { label: question.label, hint: question.hint, error };
  const answer = given ?? question.default;
  // Text that cannot be read is an answer too: the playbook refuses it, so no plan opens with an earlier value.
  const typed = {
    ...field,
    value: typeof answer === 'number' ? answer : String(answer),
    onChange: (value?: string | number): void => onAnswer(value ?? ''),
    onUnreadable: onAnswer,
  };
  switch (question.kind) {
    case 'number':
      return <NumberField {...typed} unit={question.unit} />;
    case 'duration':
      return <DurationField {...typed} />;
    case 'text':
      return <TextField {...typed} value={String(answer)} />;
    case 'lines':
      return <TextArea {...field} rows={10} value={String(answer)} onChange={onAnswer} />;
    case 'choice': {
      const options = Object.entries(question.options).map(([value, label]) => ({ value, label }));
      return <ChoiceField {...field} value={String(answer)} options={options} onChange={onAnswer} />;
    }
    case 'flag':
      return <CheckField {...field} checked={answer === true} onChange={onAnswer} />;
  }
}
