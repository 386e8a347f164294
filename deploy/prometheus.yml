# For a Prometheus on the compose file's `services` network.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: payzer-api
    static_configs: [{targets: ["api:9100"]}]
  - job_name: payzer-worker
    static_configs: [{targets: ["worker:9100"]}]
  - job_name: payzer-media
    static_configs: [{targets: ["media:9100"]}]
