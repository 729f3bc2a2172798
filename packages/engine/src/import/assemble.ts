import { formatNumber } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import { queueNames } from '../plan/names.ts';
import { parsePlan } from '../plan/parse.ts';
import { PLAN_VERSION, type Plan, type PlanQueue, type PlanTarget } from '../plan/schema.ts';
import { rateLimitsOf, retryConfigOf } from '../plan/settings.ts';
import { statedText } from './draft.ts';
import { foldRuns, numberedRuns } from './fold.ts';
import { type Identified, isPaused } from './identify.ts';
import { listed, type Reading } from './reading.ts';
import type { Imported, ImportedQueue } from './schema.ts';
import { isAppEngineFile, type QueueConfig, settle } from './settings.ts';
import { Unknown } from './unknown.ts';

const NEW_PLAN_DURATION = '1h';
const LONGEST_NOTICE = 2000;

/** A plan's queue, and what the preview says of it. */
interface Entry {
  queue: PlanQueue;
  preview: ImportedQueue;
}

/** The project or location of the plan: the one that most queues name. */
function commonest(found: Identified[], field: 'project' | 'location', reading: Reading): string | undefined {
  const counts = new Map<string, number>();
  for (const { draft } of found) {
    const value = draft.fields.get(field)?.value;
    if (value instanceof Unknown) reading.ask(value.needs, `the ${field} is left out`);
    const text = statedText(draft, field);
    if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Queues that route to one service or host share a target. */
function targetOf({ draft }: Identified, { httpTarget, appEngineRoutingOverride }: QueueConfig): PlanTarget {
  const asId = (name: string): string => name.replace(/[^\w-]/g, '-').slice(0, 100);
  if (httpTarget?.uriOverride?.host) return { id: asId(httpTarget.uriOverride.host) };
  if (!isAppEngineFile(draft) && !appEngineRoutingOverride) return { id: 'handler' };
  return { id: `${asId(appEngineRoutingOverride?.service ?? 'default').slice(0, 90)}-service`, platform: 'appEngine' };
}

const effectiveSettings = (queue: PlanQueue): unknown[] => [
  rateLimitsOf(queue),
  retryConfigOf(queue),
  queue.httpTarget,
  queue.appEngineRoutingOverride,
  queue.stackdriverLoggingConfig,
  queue.start === 'paused',
];

const sameSettings = (a: PlanQueue, b: PlanQueue): boolean =>
  JSON.stringify(effectiveSettings(a)) === JSON.stringify(effectiveSettings(b));

/** Puts imported queues into a plan, new or existing. */
class Assembly {
  readonly added: Entry[] = [];
  readonly updated = new Map<PlanQueue, Entry & { members: number }>();
  readonly targets: Map<string, PlanTarget>;
  private readonly existing = new Map<string, PlanQueue>();

  constructor(
    private readonly into: Plan | undefined,
    private readonly location: string | undefined,
    private readonly reading: Reading,
  ) {
    this.targets = new Map(into?.targets.map((target) => [target.id, target]));
    if (!into) return;
    for (const queue of into.queues) this.existing.set(queue.id, queue);
    for (const queue of into.queues) {
      for (const name of queueNames(into, queue))
        this.existing.set(name, queue).set(`${queue.location ?? into.location}/${name}`, queue);
    }
  }

  take(found: Identified): void {
    const { id, draft } = found;
    const location = statedText(draft, 'location');
    const base = this.existing.get(`${location}/${id}`) ?? this.existing.get(id);
    const { config, defaults, unresolved } = settle(draft, id, base, this.reading);
    const paused = isPaused(found, this.reading);
    const own = {
      ...(paused ? { start: 'paused' as const } : {}),
      ...(location && location !== this.location ? { location } : {}),
      ...config,
    };
    const preview = { id: base?.id ?? id, ...draft.place, defaults, unresolved };
    if (!base) {
      const queue = { id, target: this.targetFor(targetOf(found, config)), ...own };
      this.added.push({ queue, preview: { ...preview, change: 'added' } });
      return;
    }
    if (paused === false && base.start === 'paused')
      this.reading.note('assumed', draft.place, `${id} is running, but still starts paused, as the plan has it.`);
    const { httpTarget: _http, appEngineRoutingOverride: _routing, stackdriverLoggingConfig: _logs, ...kept } = base;
    const queue = { ...kept, ...own };
    const earlier = this.updated.get(base);
    if (earlier && !sameSettings(earlier.queue, queue)) {
      const message = `${id} differs from the other queues of the plan's group ${base.id}, whose queues are identical. Import it as a new plan, or take it out of the group.`;
      throw new InputError({ ...draft.place, message });
    }
    const change = sameSettings(base, queue) ? 'unchanged' : 'updated';
    this.updated.set(base, { queue, preview: { ...preview, change }, members: (earlier?.members ?? 0) + 1 });
  }

  private targetFor(target: PlanTarget): string {
    const [first] = this.into?.targets ?? [];
    if (this.targets.has(target.id)) return target.id;
    if (first) return first.id;
    this.targets.set(target.id, target);
    return target.id;
  }

  noteAssumptions(): void {
    if (!this.into) return;
    for (const [{ id, count = 1 }, { members }] of this.updated) {
      if (members < count)
        this.reading.note(
          'assumed',
          {},
          `All ${count} queues of the group ${id} take the settings of the ${members} imported.`,
        );
    }
    if (!this.added.length) return;
    const names = listed(this.added.map(({ queue }) => `${queue.id} (to ${queue.target})`));
    this.reading.note('assumed', {}, `New to the plan, with no traffic yet and a target to check: ${names}.`);
  }
}

function folded(
  added: Entry[],
  into: Plan | undefined,
  fold: boolean,
  reading: Reading,
): [Entry[], Imported['foldable']] {
  const runs = numberedRuns(added.map(({ queue }) => queue));
  const foldable = runs.map(({ members }) => ({
    first: members[0]?.id ?? '',
    last: members.at(-1)?.id ?? '',
    count: members.length,
  }));
  const room = LIMITS.queueEntries - (into?.queues.length ?? 0);
  if (!fold && added.length <= room) return [added, foldable];
  const groups = foldRuns(
    runs,
    new Set([...(into?.queues ?? []), ...added.map(({ queue }) => queue)].map(({ id }) => id)),
  );
  const entries = added.flatMap((entry) => {
    const queue = groups.has(entry.queue) ? groups.get(entry.queue) : entry.queue;
    return queue ? [{ queue, preview: { ...entry.preview, id: queue.id } }] : [];
  });
  const limit = `A plan holds ${formatNumber(LIMITS.queueEntries)} queues or groups`;
  if (entries.length > room)
    throw new InputError(`${limit}, and these are more even with identical ones folded. Import fewer at once.`);
  if (!fold) reading.note('converted', {}, `${limit}, so numbered, identical queues are folded into groups.`);
  return [entries, fold ? foldable : []];
}

function notePartialSources(found: Identified[], into: Plan | undefined, reading: Reading): void {
  const partial = found.filter(({ draft }) => draft.partial);
  if (!partial[0]) return;
  const rest = into ? "stay as in the plan, or else take Cloud Tasks' defaults" : "take Cloud Tasks' defaults";
  const message = `Only some settings of ${listed(partial.map(({ id }) => id))} are shown here. The others ${rest}; "gcloud tasks queues list --format=yaml" shows them all.`;
  reading.note('assumed', { file: partial[0].draft.place.file }, message);
}

/** Travels with a new plan, so that whoever opens it later knows which numbers are not the real ones. */
function standInNotice(reading: Reading): Pick<Plan, 'description'> {
  const open = reading.unresolved().map(({ name, effects }) => `Without ${name}, ${effects.join('; ')}.`);
  return open.length ? { description: `Imported with stand-ins. ${open.join(' ')}`.slice(0, LONGEST_NOTICE) } : {};
}

export function assemble(
  found: Identified[],
  { into, fold = false }: { into?: Plan; fold?: boolean },
  reading: Reading,
): Pick<Imported, 'plan' | 'queues' | 'foldable'> {
  const [statedProject, statedLocation] = [commonest(found, 'project', reading), commonest(found, 'location', reading)];
  const [project, location] = [into?.project ?? statedProject, into?.location ?? statedLocation];
  const assembly = new Assembly(into, location, reading);
  for (const queue of found) assembly.take(queue);
  assembly.noteAssumptions();
  notePartialSources(found, into, reading);
  const elsewhere = found
    .filter(({ draft }) => (statedText(draft, 'project') ?? project) !== project)
    .map(({ id }) => id);
  if (elsewhere.length)
    reading.note(
      'assumed',
      {},
      `A plan has one project, here ${project}, which exported commands name even for ${listed(elsewhere)}.`,
    );
  const [added, foldable] = folded(assembly.added, into, fold, reading);
  const kept = (into?.queues ?? []).map((queue) => assembly.updated.get(queue)?.queue ?? queue);
  const plan = parsePlan({
    ...(into ?? {
      version: PLAN_VERSION,
      name: listed(
        added.map(({ queue }) => queue.id),
        1,
      ),
      duration: NEW_PLAN_DURATION,
    }),
    ...(into ? {} : standInNotice(reading)),
    ...(project ? { project } : {}),
    ...(location ? { location } : {}),
    queues: [...kept, ...added.map(({ queue }) => queue)],
    targets: [...assembly.targets.values()],
  });
  return { plan, foldable, queues: [...assembly.updated.values(), ...added].map(({ preview }) => preview) };
}
