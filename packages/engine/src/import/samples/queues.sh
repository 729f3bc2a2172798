#!/usr/bin/env bash
set -euo pipefail
REGION="${REGION:-europe-west1}"
retries=(--max-attempts=3 --min-backoff=0.5s --max-backoff=300s --max-doublings=4)

ensure_queue() {
  local name=$1 rate=$2 verb=create
  gcloud tasks queues describe "$name" --location="$REGION" >/dev/null 2>&1 && verb=update
  gcloud tasks queues "$verb" "$name" --location="$REGION" \
    --max-dispatches-per-second="$rate" --max-concurrent-dispatches=$((rate / 2)) \
    --max-retry-duration="$((10 * 60))s" "${retries[@]}"
}

ensure_queue receipts 40
