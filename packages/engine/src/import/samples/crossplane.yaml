apiVersion: cloudtasks.gcp.upbound.io/v1beta1
kind: Queue
metadata:
  name: bakery-receipts
  annotations:
    crossplane.io/external-name: receipts
spec:
  forProvider:
    location: europe-west1
    rateLimits:
      - maxDispatchesPerSecond: 40
        maxConcurrentDispatches: 20
    retryConfig:
      - maxAttempts: 3
        maxRetryDuration: 600s
        minBackoff: 0.5s
        maxBackoff: 300s
        maxDoublings: 4
