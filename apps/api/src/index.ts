export { type RehearsalState, startRehearsal } from './live/index.ts';
export { startServer } from './server.ts';
