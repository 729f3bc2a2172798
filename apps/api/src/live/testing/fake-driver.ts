import { DispatchClock } from '../dispatch/clock.ts';
import { ModelledTargets } from '../rehearsal/modelled-targets.ts';
import { Playback } from '../rehearsal/playback.ts';

/** The live driver with a clock that jumps, and with the network taken out from between it and the demo target. */
export function runOnFakeClock(model, tape, { constants }) {
  const recorder = tape.record();
  const clock = new DispatchClock();
  const targets = new ModelledTargets(model, recorder.targets, clock);
  const send = (queue, task, answer) => {
    targets.serve(targets.requestFor(queue, task.payload), answer);
    return () => {};
  };
  let over = false;
  const onTick = (_, last) => {
    over = last;
  };
  new Playback({ model, recorder, constants, clock, targets, delivery: { send }, onTick });
  clock.advance(model.duration);
  if (!over) throw new Error('The playback did not end.');
}
