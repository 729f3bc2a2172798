version: 1
name: Choose a retry policy
description: The first attempt at this job goes wrong as follows. A failing task is deleted after 51.1 s, so an outage
  of 30 min loses up to 349,780 tasks; fewer where the rate limit or throttling delays their attempts.
duration: 1h55m
queues:
  - id: jobs
    start: warm
    target: worker
    retryConfig: { maxAttempts: 10, minBackoff: 0.1s, maxBackoff: 1h, maxDoublings: 16 }
targets:
  - { id: worker }
traffic:
  - { kind: steady, queue: jobs, rate: 200 }
events:
  - kind: updateTarget
    at: 5m
    note: Outage
    until: 35m
    target: worker
    set: { errorRate: 1, errorStatus: 503 }
scenarios:
  - name: Today's policy, with no slowdown
    set:
      assumptions.profile: off
      queues[jobs].retryConfig: { maxAttempts: 10, minBackoff: 0.1s, maxBackoff: 1h, maxDoublings: 16 }
  - name: The new policy, with no slowdown
    set:
      assumptions.profile: off
      queues[jobs].retryConfig: { maxAttempts: 17, minBackoff: 10s, maxBackoff: 5m, maxDoublings: 3 }
