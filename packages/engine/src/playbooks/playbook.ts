import { planDuration, seconds } from '../base/duration.ts';
import { parsePlan } from '../plan/parse.ts';
import { applyScenario } from '../plan/scenario.ts';
import { PLAN_VERSION, type Plan, type PlanScenario } from '../plan/schema.ts';
import { scenarioBetween } from '../what-if/scenarios.ts';
import { type Answers, type GivenAnswers, type Questions, readAnswers } from './question.ts';

/** What formulas say about a job, before anything is simulated. */
export interface WorkedAnswers {
  figures: { label: string; value: string; note: string }[];
  notes: { tone: 'info' | 'warn' | 'fail'; text: string }[];
  table?: { caption: string; headers: string[]; rows: string[][] };
  /** Text to copy or save. */
  listing?: { label: string; text: string; filename?: string };
}

export type PlanBody = Omit<Plan, 'version' | 'name' | 'description' | 'scenarios'>;

interface Outline extends WorkedAnswers {
  /** How the job is often tried first. */
  first: PlanBody;
  /** What goes wrong with that; undefined where these answers make it harmless. */
  risk: string | undefined;
  /** What the solver starts from. Default: the first attempt. */
  careful?: PlanBody;
  /** The description of the safe plan. */
  approach: string;
  /** Other ways to do the job, as changes to the first attempt. */
  alternatives?: PlanScenario[];
  /** Bad luck, which applies to either plan as it stands. */
  stresses?: PlanScenario[];
}

export interface Worked extends WorkedAnswers {
  /** What goes wrong with the first attempt. Both are absent where the answers leave nothing risky to try. */
  risk?: string;
  firstAttempt?: Plan;
  /** Not yet checked: give it to `solve`, and the plan that comes back to `safePlan`. */
  draft: Plan;
  /** Adds the job's comparisons, restated against the solved plan. */
  safePlan(solved: Plan): Plan;
}

export const PLAYBOOK_GROUPS = ['Add traffic', 'Add or move queues', 'Work off a pile', 'Tune a queue'] as const;

interface Job<Qs extends Questions> {
  name: string;
  group: (typeof PLAYBOOK_GROUPS)[number];
  title: string;
  summary: string;
  /** What is most worth seeing of the safe plan. */
  focus: 'timeline' | 'findings' | 'retries' | 'compare' | 'runbook';
  questions: Qs;
}

export interface Playbook extends Job<Questions> {
  /** Throws an InputError whose problems have the keys of the questions as their paths. */
  work(given?: GivenAnswers): Worked;
}

function withScenarios(plan: Plan, scenarios: PlanScenario[]): Plan {
  return parsePlan(scenarios.length ? { ...plan, scenarios } : plan);
}

function complete(title: string, outline: Outline): Worked {
  const { first, risk, careful = first, approach, alternatives = [], stresses = [], ...answers } = outline;
  // Worded to stay true once the plan has been fixed, since a runbook prints it.
  const description = `The first attempt at this job goes wrong as follows. ${risk}`;
  const attempt: Plan = { version: PLAN_VERSION, name: title, description, ...first };
  const safePlan = (solved: Plan): Plan => {
    // One duration for all, so that they can be compared to the end.
    const duration = planDuration(Math.max(seconds(solved.duration), seconds(first.duration)));
    const others = [...(risk ? [{ name: 'First attempt' }] : []), ...alternatives]
      .map((other) => {
        const plan = { ...applyScenario(attempt, other), description: solved.description, duration };
        return scenarioBetween(solved, plan, other.name);
      })
      .filter(({ set = {}, unset }) => unset || Object.keys(set).some((path) => path !== 'duration'));
    return withScenarios(solved, [...others, ...stresses]);
  };
  return {
    ...answers,
    risk,
    firstAttempt: risk ? withScenarios(attempt, [...alternatives, ...stresses]) : undefined,
    draft: parsePlan({ version: PLAN_VERSION, name: title, description: approach, ...careful }),
    safePlan,
  };
}

export function definePlaybook<const Qs extends Questions>(
  job: Job<Qs>,
  outline: (answers: Answers<Qs>) => Outline,
): Playbook {
  return { ...job, work: (given = {}) => complete(job.title, outline(readAnswers(job.questions, given))) };
}
