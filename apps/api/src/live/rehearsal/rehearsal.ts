import { randomUUID } from 'node:crypto';
import {
  formatCount,
  formatDuration,
  InputError,
  type Plan,
  type PlanEvent,
  type Profile,
  parsePlan,
  type Result,
  seconds,
} from '@rampwise/engine';
import { governorConstants, judge, LIVE_LIMITS, type Recording, resolvePlan, Tape } from '@rampwise/engine/dispatch';
import { Destinations } from '../delivery/destinations.ts';
import { HttpTransport } from '../delivery/transport.ts';
import { WallClock } from '../dispatch/clock.ts';
import type { Prediction, RehearsalChange, RehearsalRequest, RehearsalState } from '../schemas.ts';
import { compare } from './compare.ts';
import { DemoTarget } from './demo-target.ts';
import { contentOf, HttpDelivery, type RequestContent } from './http-delivery.ts';
import { Playback } from './playback.ts';
import { checkSize, type RehearsalScript, scriptOf, shortened } from './script.ts';
import { strainOf, withStrain } from './strain.ts';

export type Simulate = (plan: Plan, options: { profile: Profile; step?: number }) => Promise<Result>;

interface Preparation {
  asked: Plan;
  script: RehearsalScript;
  scale: number;
  content: RequestContent;
  prediction: Result;
  demo: DemoTarget;
  destinations: Destinations;
  simulate: Simulate;
}

/** One playing of a plan on the wall clock, beside its prediction. It starts when it is made. */
export class Rehearsal {
  prediction: Prediction;
  /** Settles once the run is over, judged and compared, and its last attempts have ended. */
  readonly finished: Promise<void>;
  private readonly id = randomUUID();
  private readonly clock = new WallClock();
  private readonly transport: HttpTransport;
  private readonly tape: Tape;
  private readonly delivery: HttpDelivery;
  private readonly playback: Playback;
  private readonly notes: string[];
  /** With the user's changes as events. */
  private plan: Plan;
  private changes = 0;
  private revision = 0;
  private elapsed = 0;
  private recording: Recording | undefined;
  private result: Result | undefined;
  private ending: Pick<RehearsalState, 'state' | 'strain' | 'comparison' | 'measuredTargets'> | undefined;
  private over = false;
  private onOver = (): void => {};

  constructor(private readonly prepared: Preparation) {
    const { script, prediction, content, demo, destinations } = prepared;
    const { plan, profile, handlers } = script;
    const { clock } = this;
    const model = resolvePlan(plan);
    this.tape = new Tape(model, prediction.step);
    const recorder = this.tape.record();
    const transport = new HttpTransport(destinations);
    const delivery = new HttpDelivery({ model, meters: recorder.targets, handlers, content, clock, transport, demo });
    this.plan = plan;
    this.notes = [...script.notes];
    this.prediction = { asked: prepared.asked, planned: plan, plan, result: prediction };
    this.transport = transport;
    this.delivery = delivery;
    this.finished = new Promise<void>((resolve) => {
      this.onOver = resolve;
    }).then(() => this.conclude());
    this.playback = new Playback({
      model,
      recorder,
      constants: governorConstants(plan, profile),
      clock,
      targets: delivery.targets,
      delivery,
      onTick: (now, last) => this.tick(now, last),
    });
  }

  get running(): boolean {
    return !this.ending;
  }

  read(): RehearsalState {
    const { scale, script } = this.prepared;
    const { queues } = this.playback;
    const pausedQueues = queues.filter(({ live }) => live.dispatcher.gate.paused).length;
    return {
      id: this.id,
      state: 'running',
      scale,
      elapsed: this.elapsed,
      duration: seconds(script.plan.duration),
      handlers: Object.fromEntries([...script.handlers].map(([id, url]) => [id, url?.href ?? null])),
      pausedQueues,
      runningQueues: queues.length - pausedQueues,
      revision: this.revision,
      notes: this.notes,
      strain: this.strain(),
      attempts: this.delivery.log.read(),
      result: this.judged(),
      ...this.ending,
    };
  }

  /** Ends the run with the second that is under way. */
  stop(): Promise<void> {
    this.playback.stop();
    return this.finished;
  }

  /** A change becomes an event of the plan at this moment, so that the prediction follows it. */
  async change(change: RehearsalChange): Promise<void> {
    if (change.kind === 'stop') return this.stop();
    this.clock.catchUp();
    if (this.over) throw new InputError('This rehearsal is over. Start another.');
    if (this.changes === LIVE_LIMITS.rehearsalChanges)
      throw new InputError(`A rehearsal takes at most ${LIVE_LIMITS.rehearsalChanges} changes. Start another.`);
    if (change.kind === 'updateTarget' && this.prepared.script.handlers.get(change.target))
      throw new InputError(`${change.target} is your own handler, which only you can change.`);
    const at = this.clock.now;
    const events: PlanEvent[] =
      change.kind === 'updateTarget'
        ? [{ ...change, at }]
        : this.plan.queues.map(({ id }) => ({ kind: change.kind, at, queue: id }));
    const plan = parsePlan({ ...this.plan, events: [...(this.plan.events ?? []), ...events] });
    this.playback.replan(resolvePlan(plan).changes);
    this.plan = plan;
    this.changes++;
    this.clock.catchUp();
    await this.predict();
  }

  private tick(now: number, last: boolean): void {
    this.elapsed = now;
    if (last || now % this.prediction.result.step === 0) {
      this.recording = this.tape.read();
      this.result = undefined;
    }
    if (last) {
      this.over = true;
      this.onOver();
    } else if (this.playback.spent) {
      // Nothing can happen any more, so there is no need to sit through the rest.
      queueMicrotask(() => this.clock.advance(seconds(this.plan.duration)));
    }
  }

  private strain(): string | undefined {
    return strainOf(this.clock.lostSeconds, this.delivery.ourFailures, this.elapsed);
  }

  private judged(): Result | undefined {
    const { recording, prepared, plan, delivery, elapsed } = this;
    if (this.result || !recording) return this.result;
    const targets = plan.targets.map((target, i) => delivery.observations[i]?.asSeen(target, elapsed) ?? target);
    this.result = judge(resolvePlan({ ...plan, targets }), recording, {
      method: 'live',
      profile: prepared.script.profile,
    });
    return this.result;
  }

  private async predict(): Promise<void> {
    const { plan, prepared } = this;
    const options = { profile: prepared.script.profile, step: this.prediction.result.step };
    try {
      const result = await prepared.simulate(plan, options);
      if (plan !== this.plan) return;
      this.prediction = { ...this.prediction, plan, result };
      this.revision++;
    } catch (error) {
      this.notes.push(`The prediction is out of date. ${error instanceof Error ? error.message : ''}`);
    }
  }

  private async conclude(): Promise<void> {
    const { delivery, elapsed, prepared } = this;
    const strain = this.strain();
    const stopped = elapsed < seconds(this.plan.duration);
    const hasOwnHandler = [...prepared.script.handlers.values()].some(Boolean);
    const why = this.playback.overflowed ? ' because too many tasks had piled up in memory' : '';
    // Under strain the latencies are partly ours, and must not end up in the plan.
    const measuredTargets = strain ? [] : delivery.observations.flatMap((target, i) => target.read(i) ?? []);
    this.clock.stop();
    this.plan = shortened(this.plan, elapsed);
    if (stopped)
      this.notes.unshift(`It was stopped after ${formatDuration(elapsed)}${why}, and is judged on that much.`);
    const abandoned = await this.transport.close(hasOwnHandler ? LIVE_LIMITS.rehearsalGraceSeconds : 0);
    if (hasOwnHandler && abandoned)
      this.notes.push(`At the end ${formatCount(abandoned, 'request')} had no answer yet. Your handler may run on.`);
    prepared.demo.close();
    if (this.plan !== this.prediction.plan) await this.predict();
    this.ending = { state: stopped ? 'stopped' : 'finished', strain, measuredTargets };
    this.result = undefined;
    const result = this.judged();
    if (!result) return;
    if (this.plan === this.prediction.plan) this.ending.comparison = compare(this.prediction.result, result);
    this.result = withStrain(result, strain);
  }
}

/** Predicts the scaled plan and starts to play it. Throws an InputError where it cannot be played. */
export async function startRehearsal(
  request: RehearsalRequest,
  { allowTargets, simulate, ownPort }: { allowTargets: string[]; simulate: Simulate; ownPort?: number },
): Promise<Rehearsal> {
  const { scale = 1 } = request;
  const destinations = new Destinations(allowTargets);
  destinations.ownPort = ownPort;
  const script = scriptOf(request, destinations);
  const content = contentOf(request);
  const prediction = await simulate(script.plan, { profile: script.profile });
  checkSize(script.plan, prediction, scale);
  const demo = new DemoTarget();
  await demo.listen();
  return new Rehearsal({ asked: request.plan, script, scale, content, prediction, demo, destinations, simulate });
}
