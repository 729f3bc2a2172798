$schema: ./plan.schema.json
version: 1
name: Every field of version 1, été 発射
description: One plan that uses the whole format.
duration: 1h
seed: 7
project: my-project
location: us-central1
cmek: false
queues:
  - id: main
    count: 4
    names: { prefix: main-, first: 10, digits: 3 }
    target: handler
    start: warm
    backlog: 1000
    dispatchDeadline: 5m
    rateLimits: { maxDispatchesPerSecond: 50, maxConcurrentDispatches: 40, maxBurstSize: 10 }
    retryConfig: { maxAttempts: -1, maxRetryDuration: 2d, minBackoff: 250ms, maxBackoff: 60, maxDoublings: 4 }
    httpTarget:
      uriOverride:
        scheme: HTTPS
        host: handler.example.com
        port: 8443
        pathOverride: { path: /jobs }
        queryOverride: { queryParams: a=1 }
        uriOverrideEnforceMode: IF_NOT_EXISTS
      httpMethod: PUT
      headerOverrides: [{ header: { key: X-Team, value: mail } }]
      oidcToken: { serviceAccountEmail: caller@example.com, audience: handler }
    stackdriverLoggingConfig: { samplingRatio: 0.5 }
    location: europe-west1
    taskSize: 40000
    taskUrl: https://old.example.com/jobs
    taskNames: [order-1, order-2, order-3]
    producer: { retries: adaptive, maxAttempts: 4, backoff: 2s, multiplier: 1.5 }
    imported: { from: api, rate: 50, burst: 10 }
  - { id: extra, count: 2, interleaves: main, target: handler, start: cold }
  - id: legacy
    target: service
    start: paused
    appEngineRoutingOverride: { service: worker, version: v2, instance: i1 }
  - id: children
    target: workers
    httpTarget: { oauthToken: { serviceAccountEmail: caller@example.com, scope: cloud } }
targets:
  - id: handler
    platform: http
    latency: { kind: percentiles, p50: 100ms, p95: 300ms }
    timeout: 60s
    errorRate: 0.001
    errorStatus: 500
    poisonRate: 0
    capacity: { kind: autoscaled, minInstances: 1, maxInstances: 20, concurrencyPerInstance: 80, startup: 2s, scaleOut: 5, maxWait: 15s, overflowStatus: 429 }
    calls: [{ target: database, perRequest: 2, failStatus: 503 }, { target: vendor, perRequest: 0.1 }]
    enqueues: [{ queue: children, perTask: 0.5, named: true }]
    pricePerCall: 0.000001
  - { id: database, latency: { kind: exponential, mean: 5ms }, capacity: { kind: concurrency, limit: 500 } }
  - { id: vendor, latency: { kind: constant, value: 0.05 }, capacity: { kind: quota, requests: 60000, per: 1m, retryAfter: true } }
  - { id: service, platform: appEngine, capacity: { kind: unlimited } }
  - { id: workers, capacity: { kind: pool, workers: 200 } }
traffic:
  - { kind: steady, queue: main, rate: 20, from: 0s, until: 30m, arrivals: even }
  - { kind: ramp, queue: extra, startRate: 5, growth: 0.5, every: 5m, peakRate: 15, until: 30m, scheduleDelay: 10s }
  - { kind: batch, queue: legacy, tasks: 5000, at: 1m, rate: 10, growth: 0.5, every: 1m, peakRate: 50, dueAt: 10m, retryConfig: { maxAttempts: 5 } }
  - { kind: bursts, queue: main, tasks: 200, every: 10m, until: 30m }
  - { kind: trace, queue: main, points: [[0, 1], [5m, 3]], until: 20m }
  - { kind: split, queue: extra, oldQueue: main, rate: 10, share: 0.5, steps: [[0, 10], [5m, 100]], until: 30m, platform: cloudRun, service: shop, oldVersion: shop-1, newVersion: shop-2 }
events:
  - { kind: resume, at: 5m, queue: legacy, note: After the migration }
  - { kind: pause, at: 10m, queue: main, part: { first: 0, count: 2 } }
  - { kind: resume, at: 11m, queue: main }
  - { kind: updateQueue, at: 12m, until: 14m, queue: main, set: { rateLimits: { maxDispatchesPerSecond: 25 } }, clear: [stackdriverLoggingConfig.samplingRatio] }
  - { kind: updateTarget, at: 15m, until: 16m, target: handler, set: { errorRate: 0.05 } }
  - { kind: createErrors, at: 20m, until: 21m, queue: main, errorRate: 0.2, acceptRate: 100 }
  - { kind: purge, at: 50m, queue: children }
  - { kind: recreate, at: 55m, queue: legacy }
objectives: { finishBy: 1h, drainBy: 45m, maxDelayP99: 10m, maxDropped: 0, maxRejectedShare: 0.01 }
assumptions: { profile: typical, startRate: 1, interval: 10s, maxStep: 10, idleAfter: 5m, spikeHeadroom: null, overloadShare: 0.1, errorShare: 0.5, cut: 0.5 }
solve: { allow: [queueCount, minInstances] }
scenarios:
  - name: Worse
    trafficFactor: 1.5
    latencyFactor: 2
    set: { "targets[handler].errorRate": 0.01 }
    unset: [objectives.finishBy]
    events: [{ kind: pause, at: 40m, queue: extra }]
