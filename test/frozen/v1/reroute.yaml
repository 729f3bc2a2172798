version: 1
name: Change where a queue sends
description: The first attempt at this job goes wrong as follows. The route changes while the queue runs. It takes up to
  a minute to apply, and until then tasks may still go to the old one.
duration: 35m
cmek: false
queues:
  - id: jobs
    start: warm
    target: old-route
    taskUrl: https://worker.example.com/tasks/send?id=7
targets:
  - { id: old-route }
  - { id: new-route }
traffic:
  - { kind: steady, queue: jobs, rate: 100 }
events:
  - kind: updateQueue
    at: 5m
    queue: jobs
    set:
      target: new-route
      httpTarget:
        uriOverride: { host: worker-v2.example.com, uriOverrideEnforceMode: ALWAYS }
