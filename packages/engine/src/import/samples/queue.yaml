queue:
- name: receipts
  rate: 2400/m
  bucket_size: 10
  max_concurrent_requests: 20
  retry_parameters:
    task_retry_limit: 2
    task_age_limit: 10m
    min_backoff_seconds: 0.5
    max_backoff_seconds: 300
    max_doublings: 4
