import { expect, test } from 'vitest';
import recorded from '../samples/recorded/bash.json';
import { importing } from '../testing/importing.ts';

/** `say` prints each argument in angle brackets, and what was printed comes back as a header's value. */
const capturing = (snippet) => `#!/bin/bash
say() { printf "<%s>" "$@"; }
snippet() {
${snippet}
}
gcloud tasks queues create q --http-method-override=POST --http-header-override="printed:$(snippet)"`;

test.each(recorded)('%s prints what bash printed', async (snippet, printed) => {
  const { first } = await importing(capturing(snippet));
  expect(first.httpTarget.headerOverrides?.[0].header.value).toBe(printed);
});
