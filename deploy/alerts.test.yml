# promtool test rules deploy/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy wallet raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="payzer-api"}', values: 1x1500}
      - {series: payzer_audit_faults, values: 0x1500}
      - {series: payzer_ledger_chain_blocks, values: 0+6x1500}
      - {series: payzer_ledger_chain_rewrites_total, values: 0x1500}
      - {series: payzer_ledger_unsealed_seconds, values: 610x1500}
      - {series: payzer_database_up, values: 1x1500}
      - {series: payzer_database_writable, values: 1x1500}
      - {series: payzer_clock_jumps, values: 0x100 1x1400}
      - {series: payzer_clock_skew_seconds, values: -2x1500}
      - {series: payzer_ledger_ahead_seconds, values: 0x1500}
      - {series: 'payzer_request_seconds_count{job="payzer-api", status="201"}', values: 0+1000x1500}
      - {series: 'payzer_request_seconds_count{job="payzer-api", status="503"}', values: 0+1x1500}
      - {series: 'payzer_refusals_total{code="internal_error"}', values: 3x1500}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="1.0"}', values: 0+99x1500}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="5.0"}', values: 0+100x1500}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="+Inf"}', values: 0+100x1500}
      - {series: 'payzer_outbox_age_seconds{channel="live"}', values: 0x1500}
      - {series: 'payzer_outbox_age_seconds{channel="sms"}', values: 60x1500}
      - {series: 'payzer_provider_errors_total{provider="twilio"}', values: 9x1500}
      - {series: 'payzer_sms_statuses_total{kind="code", status="delivered"}', values: 0+9x1500}
      - {series: 'payzer_sms_statuses_total{kind="code", status="undelivered"}', values: 0+1x1500}
      - {series: 'payzer_rate_unusable{currency="INR"}', values: 0x1500}
      - {series: 'payzer_float_surplus_minor{currency="INR"}', values: 0x1500}
      - {series: 'payzer_task_overdue_seconds{task="audit_books"}', values: 60x1500}
      - {series: 'payzer_staff_queue{queue="suspense"}', values: 0x1500}
      - {series: payzer_switches_stopped, values: 0x1500}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 25h, exp_samples: []}

  - name: a database that answers but cannot commit fires DatabaseNotWritable
    interval: 1m
    input_series:
      - {series: payzer_database_up, values: 1x5}
      - {series: payzer_database_writable, values: 0x5}
    alert_rule_test:
      - alertname: DatabaseNotWritable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "PostgreSQL responds, but cannot commit a payment."}

  - name: every other rule can fire
    interval: 1m
    input_series:
      - {series: 'up{job="payzer-api"}', values: 0x1500}
      - {series: payzer_audit_faults, values: 1x1500}
      - {series: payzer_ledger_chain_blocks, values: 900x1490 1x10}
      - {series: payzer_ledger_unsealed_seconds, values: 1801x1500}
      - {series: payzer_database_up, values: 0x1500}
      - {series: payzer_clock_jumps, values: 0x1490 1x10}
      - {series: payzer_clock_skew_seconds, values: -31x1500}
      - {series: payzer_ledger_ahead_seconds, values: 301x1500}
      - {series: 'payzer_refusals_total{code="proxy_not_configured"}', values: _x1495 1x5}
      - {series: 'payzer_request_seconds_count{job="payzer-api", status="201"}', values: 0+90x1500}
      - {series: 'payzer_request_seconds_count{job="payzer-api", status="503"}', values: 0+10x1500}
      - {series: 'payzer_refusals_total{code="internal_error"}', values: _x1495 1x5}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="1.0"}', values: 0+90x1500}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="5.0"}', values: 0+100x1500}
      - {series: 'payzer_request_seconds_bucket{route="/v1/transfers", method="POST", le="+Inf"}', values: 0+100x1500}
      - {series: 'payzer_outbox_age_seconds{channel="live"}', values: 31x1500}
      - {series: 'payzer_outbox_age_seconds{channel="sms"}', values: 901x1500}
      - {series: 'payzer_provider_errors_total{provider="twilio"}', values: 0+2x1500}
      - {series: 'payzer_sms_statuses_total{kind="code", status="delivered"}', values: 0+1x1500}
      - {series: 'payzer_sms_statuses_total{kind="code", status="undelivered"}', values: 0+2x1500}
      - {series: 'payzer_rate_unusable{currency="INR"}', values: 1x1500}
      - {series: 'payzer_float_surplus_minor{currency="INR"}', values: -1x1500}
      - {series: 'payzer_task_overdue_seconds{task="audit_books"}', values: 1801x1500}
      - {series: 'payzer_staff_queue{queue="suspense"}', values: 1x1500}
      - {series: payzer_switches_stopped, values: 1x1500}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 25h
        exp_samples: [{labels: "{}", value: 21}]
