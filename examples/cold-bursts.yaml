version: 1
name: "Speed up bursts on an idle queue: first attempt"
description: If the queue goes cold between bursts, each starts near 1/s and takes up to 2 min 4 s, against a promise of 60 s.
duration: 1h15m
queues:
  - id: notifications
    start: warm
    target: sender
    rateLimits: { maxDispatchesPerSecond: 100 }
targets:
  - { id: sender }
traffic:
  - kind: bursts
    queue: notifications
    tasks: 2000
    every: 15m
    from: 15m
objectives: { maxDelayP99: 1m }
scenarios:
  - name: With keep-warm traffic
    set:
      traffic:
        - { kind: batch, queue: notifications, tasks: 2000, at: 15m, rate: 500 }
        - { kind: batch, queue: notifications, tasks: 2000, at: 30m, rate: 500 }
        - { kind: batch, queue: notifications, tasks: 2000, at: 45m, rate: 500 }
        - { kind: batch, queue: notifications, tasks: 2000, at: 1h, rate: 500 }
        - { kind: steady, queue: notifications, rate: 8, arrivals: even }
  - name: Recreated for each burst
    set:
      traffic:
        - kind: bursts
          queue: notifications
          tasks: 2000
          every: 15m
          from: 15m
      events:
        - { kind: recreate, at: 15m, queue: notifications }
        - { kind: recreate, at: 30m, queue: notifications }
        - { kind: recreate, at: 45m, queue: notifications }
        - { kind: recreate, at: 1h, queue: notifications }
