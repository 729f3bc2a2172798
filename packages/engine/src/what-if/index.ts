export { describeMargin, describeStress } from './describe-margin.ts';
export { findMargins, type Margin, type Margins, marginsSchema } from './margins.ts';
export { OUTCOMES } from './outcome.ts';
export { describeScenario, namedPath, scenarioBetween } from './scenarios.ts';
export { type Setting, settingsOf, valuesAround, withSettings } from './settings.ts';
export { type Axes, axesSchema, type Sweep, type SweepPoint, sweep, sweepSchema } from './sweep.ts';
