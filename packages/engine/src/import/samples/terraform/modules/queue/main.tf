variable "name" {
  type = string
}

variable "limits" {
  type = object({ rate = number, slots = optional(number, 8) })
}

resource "google_cloud_tasks_queue" "this" {
  name     = var.name
  location = "europe-west1"

  rate_limits {
    max_dispatches_per_second = var.limits.rate
    max_concurrent_dispatches = var.limits.slots
  }
}
