import { TIMED_OUT } from '../policy/status.ts';
import type { Attempts } from './attempts.ts';
import type { Fate } from './fate.ts';
import type { Holding } from './holding.ts';
import type { Rung } from './ladder.ts';
import { Parcel } from './parcels.ts';
import type { Step } from './step.ts';
import type { Target } from './target.ts';
import { Party } from './waiting-room.ts';

const ALL = Number.POSITIVE_INFINITY;
/** Times per step that tasks may come round to a rung that stands for many attempts. */
const MOST_TURNS = 64;

/** Takes a lane's due tasks, oldest first, and hands them to its target. Its counts are those of the latest step. */
export class Dispatch {
  count = 0;
  firstAttempts = 0;
  /** The span of due times of what was taken. */
  dueFrom = 0;
  dueTo = 0;
  /** Retries that fell due in the step in which they failed, sent or not. */
  echoes = 0;
  private target!: Target;
  private fate!: Fate;
  private deadline = 0;
  private startingShare = 1;
  private poison = 0;
  private party: Party | undefined;
  /** The parties that may still be waiting, oldest first. */
  private firstParty: Party | undefined;
  private lastParty: Party | undefined;
  private readonly tasks = new Parcel();

  constructor(
    private readonly holding: Holding,
    private readonly attempts: Attempts,
    private readonly step: Step,
  ) {}

  begin(target: Target, deadline: number, startingShare: number): void {
    this.target = target;
    this.deadline = deadline;
    this.fate = target.fate(deadline);
    this.startingShare = startingShare;
    this.count = this.firstAttempts = this.echoes = this.poison = 0;
    this.dueFrom = ALL;
    this.dueTo = -ALL;
  }

  /** Sends `count` of the due tasks, which are more, spread over the step. */
  sendOldest(count: number): void {
    const { holding, step, tasks } = this;
    const share = holding.findOldest(count, step.to, step.seconds);
    for (const { rungs } of holding.ladders) {
      for (const rung of rungs) {
        if (rung.due === 0) continue;
        tasks.set(0, 0, 0, 0, 0);
        for (const line of rung.lines) if (line.high > 0) line.take(line.low + share * (line.high - line.low), tasks);
        this.send(rung, step.from, step.to);
      }
    }
  }

  /** Sends every tallied task, the overdue ones by `caughtUpAt`, and up to `spare` retries that these soon cause. */
  sendAll(spare: number, caughtUpAt: number): void {
    const { step, tasks } = this;
    let left = spare;
    for (const { rungs } of this.holding.ladders) {
      for (const rung of rungs) {
        for (let turn = 0; rung.firstDue < step.to && turn < (rung.width > 1 ? MOST_TURNS : 1); turn++) {
          let due = 0;
          for (const line of rung.lines) {
            line.high = line.dueBefore(step.to, ALL);
            due += line.high;
          }
          const echoes = Math.max(0, due - rung.due);
          const share = echoes > left ? (rung.due + left) / due : 1;
          this.echoes += echoes;
          left = Math.max(0, left - echoes);
          rung.due = 0;
          tasks.set(0, 0, 0, 0, 0);
          for (const line of rung.lines) if (line.high > 0) line.take(line.high * share, tasks);
          this.send(rung, Math.max(step.from, tasks.from), Math.max(caughtUpAt, tasks.to));
          if (share < 1) break;
        }
      }
    }
  }

  end(): void {
    const { target, attempts, count, party } = this;
    const starting = count * this.startingShare;
    target.meter.requests += count;
    target.slots.room = Math.max(0, target.slots.room - starting);
    target.start(starting, this.poison * this.startingShare, this.fate);
    attempts.send(this.fate, target.odds);
    if (!party) {
      target.meter.rejected += count - starting;
      attempts.sendRefusals(target.slots.refusalStatus);
      return;
    }
    party.poison = this.poison * (1 - this.startingShare);
    party.wave.count += party.count;
    party.wave.parties.push(party);
    attempts.waiting += party.count;
    if (this.firstParty && this.lastParty) this.lastParty.next = party;
    else this.firstParty = party;
    this.lastParty = party;
    this.party = undefined;
  }

  /** Times out the attempts whose deadline passes while they wait in a target. */
  abandonOverdue(): void {
    const { attempts, tasks } = this;
    for (let party = this.firstParty; party; party = this.firstParty = party.next) {
      const { wave, deadline } = party;
      const share = 1 - wave.gone;
      if (share === 0) continue;
      if (wave.arrivalAt(1 - share / 2) + deadline > this.step.to) return;
      for (const member of party.members) {
        const { count, age, lead } = member.tasks;
        tasks.set(0, wave.arrivalAt(wave.gone) + deadline, wave.to + deadline, age + deadline, lead);
        attempts.refuse(member.rung, tasks, count * share, 0);
      }
      attempts.waiting -= party.count * share;
      attempts.sendRefusals(TIMED_OUT);
      party.abandoned = true;
      party.members = [];
    }
  }

  /** After a purge, the attempts that wait in a target are not retried. */
  disown(): void {
    for (let party = this.firstParty; party; party = party.next) {
      for (const member of party.members) member.rung = undefined;
    }
  }

  /** Starts the attempts of the tasks just taken from `rung`, over the given span. */
  private send(rung: Rung, from: number, to: number): void {
    const { tasks } = this;
    const { count } = tasks;
    rung.refresh();
    if (count === 0) return;
    this.count += count;
    this.dueFrom = Math.min(this.dueFrom, tasks.from);
    this.dueTo = Math.max(this.dueTo, tasks.to);
    const waited = (from + to - tasks.from - tasks.to) / 2;
    tasks.from = from;
    tasks.to = to;
    if (rung.attempt > 1) {
      tasks.age += waited;
      this.deliver(rung, count);
      return;
    }
    tasks.lead += waited;
    this.firstAttempts += count;
    const poison = count * this.target.settings.poisonRate;
    if (poison < count) this.deliver(rung, count - poison);
    if (poison > 0) this.deliver(this.holding.poisonRung(rung.ladder), poison);
  }

  private deliver(rung: Rung, count: number): void {
    const { tasks, target, attempts } = this;
    const starting = count * this.startingShare;
    if (rung.ladder.poison) this.poison += count;
    if (starting > 0) attempts.run(rung, tasks, starting, this.fate, target.odds);
    if (starting === count) return;
    if (!target.slots.waits) {
      attempts.refuse(rung, tasks, count - starting, target.slots.retryAfter);
      return;
    }
    this.party ??= new Party(attempts, target.newWave, this.deadline);
    this.party.count += count - starting;
    this.party.members.push({ rung, tasks: new Parcel().set(count - starting, 0, 0, tasks.age, tasks.lead) });
  }
}
