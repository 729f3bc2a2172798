import { quote } from 'shlex';
import { tidy } from '../../base/duration.ts';
import { formatMoment } from '../../base/format.ts';
import { comment, script } from '../commands/shell.ts';
import { oneLine } from '../plain-text.ts';
import type { Runbook } from '../runbook/schema.ts';
import type { Document } from './document.ts';

/** The timed steps of a runbook as a script that sleeps between them, and waits for the steps done by hand. */
export function scheduleScript(runbook: Runbook): Document {
  const steps = runbook.steps.filter(({ kind }) => ['queue', 'verify', 'split', 'target', 'producer'].includes(kind));
  const blocks = steps.map(({ at, number, title, command, notes }, i) => {
    const gap = tidy(at - (steps[i - 1]?.at ?? 0));
    const lines = [`${formatMoment(at)}  Step ${number}: ${title}`, ...(command ? [] : notes)];
    return [
      ...(gap > 0 ? [`sleep ${gap}`] : []),
      ...lines.map((line) => `printf '%s\\n' ${quote(oneLine(line))}`),
      command ?? "read -r -p 'Press Enter once that is done. '",
    ].join('\n');
  });
  return {
    text: script(
      comment('The timed steps of', runbook.title),
      blocks.length ? blocks : ["echo 'The plan has no timed steps.'"],
    ),
    warnings: [
      'Prepare the queues first, with the first steps of the runbook, and start this at T+0. It reads no metrics: watch those in the runbook, and press Ctrl-C to stop. Each gap counts from the end of the step before, so it runs late and never early.',
      ...runbook.warnings,
    ],
  };
}
