version: 1
name: Retry failing CreateTask calls
description: The first attempt at this job goes wrong as follows. While CreateTask accepts only 100/s, a producer that
  retries every failure sends it up to 1,500/s, which can prolong the overload.
duration: 35m
queues:
  - id: jobs
    start: warm
    target: worker
    producer: { retries: naive, maxAttempts: 5 }
targets:
  - { id: worker }
traffic:
  - { kind: steady, queue: jobs, rate: 300 }
events:
  - { kind: createErrors, at: 5m, until: 15m, queue: jobs, acceptRate: 100 }
scenarios:
  - name: No retries
    set: { "queues[jobs].producer.retries": none }
  - name: Adaptive throttling
    set: { "queues[jobs].producer.retries": adaptive }
