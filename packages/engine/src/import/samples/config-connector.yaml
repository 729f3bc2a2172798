apiVersion: v1
kind: Namespace
metadata:
  name: bakery
---
apiVersion: cloudtasks.cnrm.cloud.google.com/v1alpha1
kind: TasksQueue
metadata:
  name: bakery-receipts
spec:
  resourceID: receipts
  location: europe-west1
  projectRef:
    external: projects/bakery-prod
  rateLimits:
    maxDispatchesPerSecond: 40
    maxConcurrentDispatches: 20
  retryConfig:
    maxAttempts: 3
    maxRetryDuration: 600s
    minBackoff: 0.5s
    maxBackoff: 300s
    maxDoublings: 4
