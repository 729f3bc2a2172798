variable "rate" {
  type    = number
  default = 40
}

resource "google_cloud_tasks_queue" "receipts" {
  name     = "receipts"
  location = "europe-west1"

  rate_limits {
    max_dispatches_per_second = var.rate
    max_concurrent_dispatches = var.rate / 2
  }
  retry_config {
    max_attempts       = 3
    max_retry_duration = "${10 * 60}s"
    min_backoff        = "0.5s"
    max_backoff        = "300s"
    max_doublings      = 4
  }
}
