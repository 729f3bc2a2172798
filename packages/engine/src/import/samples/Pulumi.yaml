name: bakery
runtime: yaml
config:
  rate:
    type: integer
    default: 40
variables:
  longestWait: 300
resources:
  receiptQueue:
    type: gcp:cloudtasks:Queue
    properties:
      name: receipts
      location: europe-west1
      rateLimits:
        maxDispatchesPerSecond: ${rate}
        maxConcurrentDispatches: 20
      retryConfig:
        maxAttempts: 3
        maxRetryDuration: 600s
        minBackoff: 0.5s
        maxBackoff: ${longestWait}s
        maxDoublings: 4
