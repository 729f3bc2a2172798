version: 1
name: Resume paused queues
description: The first attempt at this job goes wrong as follows. Resumed at once with 2,160,000 tasks waiting,
  dispatches climb towards 2,000/s with only the cold ramp to slow them, faster than 500/50/5 allows.
duration: 2h10m
queues:
  - { id: emails, count: 4, start: warm, target: mailer }
targets:
  - id: mailer
    capacity: { kind: quota, requests: 20000, per: 10s }
traffic:
  - { kind: steady, queue: emails, rate: 800 }
events:
  - { kind: pause, at: 0s, queue: emails }
  - { kind: resume, at: 45m, queue: emails }
scenarios:
  - name: Staggered
    set:
      events:
        - { kind: pause, at: 0s, queue: emails }
        - kind: resume
          at: 45m
          queue: emails
          part: { first: 0, count: 1 }
        - kind: resume
          at: 50m
          queue: emails
          part: { first: 1, count: 1 }
        - kind: resume
          at: 55m
          queue: emails
          part: { first: 2, count: 1 }
        - kind: resume
          at: 1h
          queue: emails
          part: { first: 3, count: 1 }
    unset: [ "queues[emails].rateLimits" ]
  - name: Stepped
    set:
      queues[emails].rateLimits: { maxDispatchesPerSecond: 125 }
      events:
        - { kind: pause, at: 0s, queue: emails }
        - { kind: resume, at: 45m, queue: emails }
        - kind: updateQueue
          at: 54m
          queue: emails
          set:
            rateLimits: { maxDispatchesPerSecond: 187 }
        - kind: updateQueue
          at: 59m
          queue: emails
          set:
            rateLimits: { maxDispatchesPerSecond: 280 }
        - kind: updateQueue
          at: 1h4m
          queue: emails
          set:
            rateLimits: { maxDispatchesPerSecond: 420 }
        - kind: updateQueue
          at: 1h9m
          queue: emails
          set:
            rateLimits: { maxDispatchesPerSecond: 490 }
