import { availableParallelism, cpus } from 'node:os';
import { suggest } from '@rampwise/engine';
import type { Section } from './section.ts';

const SECTIONS = [
  'exact',
  'flow',
  'large',
  'scale',
  'busy',
  'solver',
  'logs',
  'live',
  'redraw',
  'pull',
  'backtest',
  'backtest-live',
  'track',
];

const asked = process.argv.length > 2 ? process.argv.slice(2) : SECTIONS;
const unknown = asked.find((name) => !SECTIONS.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". ${suggest(unknown, SECTIONS)}`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const name of asked) {
  const { section }: { section: Section } = await import(`./${name}.ts`);
  const rows = (await section.measure()).map(
    ({ what, measured, beside, ratio }) => `| ${what} | ${measured} | ${beside} | ${ratio} |`,
  );
  console.log(
    ['', `## ${section.title}`, '', '| What | Measured | Beside | Ratio |', '|---|---|---|---|', ...rows].join('\n'),
  );
}
