version: 1
name: Release more database calls
description: The first attempt at this job goes wrong as follows. Releasing at once leaves the queues' rate as it is,
  but database calls jump from 1,000/s to 6,000/s, which breaks 500/50/5.
duration: 45m
queues:
  - { id: jobs, count: 3, start: warm, target: worker }
targets:
  - id: worker
    calls:
      - { target: database, perRequest: 1 }
  - id: database
    latency: { kind: constant, value: 10ms }
    capacity: { kind: quota, requests: 80000, per: 10s }
traffic:
  - { kind: steady, queue: jobs, rate: 1000 }
events:
  - kind: updateTarget
    at: 5m
    note: New version at 100%
    target: worker
    set:
      calls:
        - { target: database, perRequest: 6 }
