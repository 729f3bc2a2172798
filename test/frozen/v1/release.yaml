version: 1
name: Release more traffic
description: The first attempt at this job goes wrong as follows. Releasing to everyone at once raises traffic by 300%,
  from 1,000/s to 4,000/s, which breaks 500/50/5.
duration: 40m
queues:
  - { id: jobs, count: 10, start: warm, target: worker }
targets:
  - id: worker
    latency: { kind: percentiles, p50: 0.3s, p95: 1s }
traffic:
  - { kind: steady, queue: jobs, rate: 1000 }
  - kind: split
    queue: jobs
    rate: 3000
    steps:
      - [ 5m, 100 ]
    platform: cloudRun
scenarios:
  - { name: Twice the latency, latencyFactor: 2 }
  - name: 5% errors
    set: { "targets[worker].errorRate": 0.05 }
