version: 1
name: Move or rebalance traffic
description: The first attempt at this job goes wrong as follows. Switching at once takes the destination from 0/s to
  3,000/s, which breaks 500/50/5 although the total is unchanged.
duration: 50m
queues:
  - { id: destination, count: 10, start: cold, target: worker }
  - { id: source, count: 8, start: warm, target: worker }
targets:
  - { id: worker }
traffic:
  - kind: split
    queue: destination
    oldQueue: source
    rate: 3000
    steps:
      - [ 5m, 100 ]
    platform: cloudRun
