import { z } from 'zod';
import { tidy } from '../base/duration.ts';
import { InputError } from '../base/problem.ts';
import type { Plan } from '../plan/schema.ts';
import { findingSchema } from '../result/schema.ts';
import { firstFailure } from './check.ts';
import { STRESS_KINDS, type Stress, stressesOf } from './stresses.ts';

const failure = findingSchema.pick({ rule: true, subject: true, message: true });

const margin = z.object({
  kind: z.enum(STRESS_KINDS),
  holdsUpTo: z
    .number()
    .describe('Extra traffic or latency as a share (0.3 is 30% more), extra error rate, or seconds of outage.'),
  failsAt: z.number().nullable().describe('The least amount tried that fails; null if none did.'),
  failure: failure.nullable(),
  at: z.number().optional().describe('When the outage begins: the first moment of peak dispatch.'),
});

export const marginsSchema = z.object({
  margins: z.array(margin).describe('Empty when the plan fails as it is.'),
  failure: failure.nullable().describe('Why it fails as it is.'),
});

export type Margins = z.infer<typeof marginsSchema>;
export type Margin = z.infer<typeof margin>;

/** The amounts tried are these times a power of ten, so that a margin is a figure that a person would say. */
const ROUND_FIGURES = [1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9];
const ROUND_SECONDS = [
  5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 300, 420, 600, 900, 1200, 1800, 2700, 3600, 5400, 7200,
];
/** Failing need not be monotonic, so the search walks up in strides before it narrows down. */
const STRIDE = 8;

function amountsOf({ kind, least, most }: Stress): number[] {
  const all =
    kind === 'outage'
      ? ROUND_SECONDS
      : [1e-3, 1e-2, 0.1, 1].flatMap((scale) => ROUND_FIGURES.map((figure) => tidy(figure * scale)));
  return all.filter((amount) => amount >= least && amount <= most);
}

function marginOf(stress: Stress, onTry: () => void): Margin {
  const amounts = amountsOf(stress);
  let [holds, fails] = [-1, amounts.length];
  let found: Margin['failure'] = null;
  while (fails - holds > 1) {
    const index: number = found ? (holds + fails) >> 1 : Math.min(fails - 1, holds + STRIDE);
    onTry();
    try {
      const finding = firstFailure(stress.apply(amounts[index] ?? 0), stress.alsoFails);
      if (finding) [fails, found] = [index, failure.parse(finding)];
      else holds = index;
    } catch (error) {
      // Past one of our own limits nothing more can be said.
      if (!(error instanceof InputError)) throw error;
      fails = index;
      found = null;
    }
  }
  return {
    kind: stress.kind,
    holdsUpTo: amounts[holds] ?? 0,
    failsAt: found ? (amounts[fails] ?? null) : null,
    failure: found,
    at: stress.at,
  };
}

const USUAL_TRIES = 7;

/** How much more traffic, latency and errors, and how long an outage, a plan takes before any profile fails it. */
export function findMargins(plan: Plan, { onProgress }: { onProgress?: (done: number) => void } = {}): Margins {
  const asItIs = firstFailure(plan);
  if (asItIs) return { margins: [], failure: failure.parse(asItIs) };
  const margins = stressesOf(plan).map((stress, i, { length }) => {
    let tries = 0;
    return marginOf(stress, () => onProgress?.((i + Math.min(1, tries++ / USUAL_TRIES)) / length));
  });
  return { margins, failure: null };
}
