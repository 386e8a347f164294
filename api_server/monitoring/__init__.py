"""Health checks, Prometheus gauges and the scheduled jobs that feed them."""
