import type { Plan } from '../../plan/schema.ts';
import { oneLine } from '../plain-text.ts';

/** The text of an export, with what its format cannot hold or would do by surprise. */
export interface Document {
  text: string;
  warnings: string[];
}

export const titleOf = ({ name }: Pick<Plan, 'name'>): string => oneLine(name ?? '') || 'Untitled plan';
