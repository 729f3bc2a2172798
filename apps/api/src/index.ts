export { type RehearsalState, startRehearsal } from './live/index.ts';
export { type RunningServer, type ServerOptions, startServer } from './server.ts';
