export type {
  Comparison,
  LiveStatus,
  MeasuredTarget,
  Prediction,
  RecentAttempt,
  RehearsalChange,
  RehearsalRequest,
  RehearsalState,
} from './schemas.ts';
