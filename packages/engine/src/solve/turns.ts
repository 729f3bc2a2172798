import { highest, sumOf } from '../base/lists.ts';

const COST_OF_A_TURN = 0.004;

/** Some queues of a group, and the slots that each has beyond the others while it is their turn. */
export interface Turn {
  part: { first: number; count: number };
  extra: number;
}

/** What turns add to each queue's slots on average, when each lasts long enough to give its queues the same in all. */
export const meanExtra = (turns: Turn[]): number => 1 / sumOf(turns, ({ extra }) => 1 / extra);

/** A group in parts of `size` queues, each of which can put `spare` slots to use with at most `most` to a queue. */
export function turnsOf(count: number, spare: number, size: number, most: number): Turn[] {
  return Array.from({ length: Math.ceil(count / size) }, (_, i) => {
    const part = { first: i * size, count: Math.min(size, count - i * size) };
    return { part, extra: Math.max(1, Math.min(most, Math.floor(spare / part.count))) };
  });
}

/** Of the ways to take turns, the fastest, where each turn counts against it since it is more to type. */
export function bestRota<Rota extends { turns: Turn[] }>(
  rotas: Rota[],
  speedOf: (rota: Rota) => number,
): Rota | undefined {
  return highest(rotas, (rota) => speedOf(rota) * (1 - COST_OF_A_TURN) ** rota.turns.length);
}
