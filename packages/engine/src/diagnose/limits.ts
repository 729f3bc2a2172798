/** What the readers accept. The size of a JSON or YAML file is not limited, since only its reduction is kept. */
export const DIAGNOSE_LIMITS = {
  /** From the first minute of data to the last: a week, with a day to spare. */
  minutes: 8 * 1440,
  /** One JSON time series or log entry, which is held whole. A week of delay distributions is about 10 MB. */
  jsonRecordChars: 32_000_000,
  /** One YAML document. Cloud Logging caps an entry at 256 KB. */
  yamlDocumentChars: 1_000_000,
  /** A CSV file is held whole, since its dates and decimal mark are judged from all of its rows. */
  csvChars: 20_000_000,
  /** Monitoring replies nest nine deep. */
  jsonDepth: 40,
  /** Series of the one queue being read. */
  series: 200,
  /** gRPC has 17 status names. */
  statuses: 40,
  /** The part of a long export that becomes a plan. */
  replayMinutes: 360,
} as const;
