version: 1
name: Check task names
description: The first attempt at this job goes wrong as follows. The task names are sequential, which Google says makes
  creation much slower and more likely to fail.
duration: 25m
queues:
  - id: orders
    start: warm
    target: worker
    taskNames:
      - order-100481
      - order-100482
      - order-100483
      - order-100484
      - order-100485
      - order-100486
      - order-100487
      - order-100488
      - order-100489
      - order-100490
targets:
  - { id: worker }
traffic:
  - { kind: steady, queue: orders, rate: 200 }
