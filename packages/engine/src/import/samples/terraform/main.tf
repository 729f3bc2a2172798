provider "google" {
  project = "bakery-prod"
}

variable "oven_rate" {
  description = "Trays a second that one oven's controller takes."
  type        = number
}

variable "ovens" {
  default = 1
}

module "oven" {
  source = "./modules/queue"
  count  = var.ovens
  name   = format("oven-%02d", count.index + 1)
  limits = { rate = var.oven_rate }
}

module "receipts" {
  source = "./modules/queue"
  name   = "receipts"
  limits = { rate = 40, slots = 20 }
}
