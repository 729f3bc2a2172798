version: 1
name: Launch on new queues
description: The first attempt at this job goes wrong as follows. Sending all 6,000/s to new queues from the first
  second breaks 500/50/5, and tasks pile up behind the cold ramp.
duration: 55m
queues:
  - { id: launch, count: 15, target: service }
targets:
  - id: service
    latency: { kind: percentiles, p50: 0.3s, p95: 1s }
    capacity:
      kind: autoscaled
      minInstances: 0
      maxInstances: 100
      concurrencyPerInstance: 80
      startup: 3s
traffic:
  - { kind: steady, queue: launch, rate: 6000 }
solve:
  allow: [ queueCount, minInstances ]
scenarios:
  - { name: Twice the latency, latencyFactor: 2 }
  - name: 5% errors
    set: { "targets[service].errorRate": 0.05 }
