<?xml version="1.0" encoding="UTF-8"?>
<queue-entries>
  <queue>
    <name>receipts</name>
    <rate>40/s</rate>
    <bucket-size>10</bucket-size>
    <max-concurrent-requests>20</max-concurrent-requests>
    <retry-parameters>
      <task-retry-limit>2</task-retry-limit>
      <task-age-limit>10m</task-age-limit>
      <min-backoff-seconds>0.5</min-backoff-seconds>
      <max-backoff-seconds>300</max-backoff-seconds>
      <max-doublings>4</max-doublings>
    </retry-parameters>
  </queue>
</queue-entries>
