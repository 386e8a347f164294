# docs/operations.md says what to do about each. `page` should wake someone; `ticket` can wait.
groups:
  - name: payzer
    rules:
      - alert: BooksNotSound
        expr: max(payzer_audit_faults) > 0
        labels: {severity: page}
        annotations: {summary: "The last audit found {{ $value }} violations."}

      - alert: LedgerChainRewritten
        expr: >-
          max(increase(payzer_ledger_chain_rewrites_total[1h])) > 0
          or max(resets(payzer_ledger_chain_blocks[1h])) > 0
        labels: {severity: page}
        annotations: {summary: "Blocks of the ledger's hash chain were deleted or replaced."}

      - alert: LedgerNotSealed
        expr: min(payzer_ledger_unsealed_seconds) > 1800
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The hash chain does not cover the ledger's last 30 minutes."}

      - alert: ServiceDown
        expr: up{job=~"payzer-.+"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.job }} at {{ $labels.instance }} does not respond."}

      - alert: DatabaseDown
        expr: max(payzer_database_up) == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "No worker can read PostgreSQL."}

      - alert: DatabaseNotWritable
        expr: max(payzer_database_writable) == 0 and max(payzer_database_up) == 1
        for: 1m
        labels: {severity: page}
        annotations: {summary: "PostgreSQL responds, but cannot commit a payment."}

      - alert: ClockJumped
        expr: max(delta(payzer_clock_jumps[1h])) > 0
        labels: {severity: page}
        annotations: {summary: "The database's clock jumped within the last hour."}

      - alert: ClockSkewed
        expr: abs(payzer_clock_skew_seconds) > 30
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "The clocks of {{ $labels.instance }} and the database differ by {{ $value }} s."}

      - alert: LedgerAheadOfClock
        expr: max(payzer_ledger_ahead_seconds) > 300
        labels: {severity: ticket}
        annotations: {summary: "The newest transaction is dated {{ $value | humanizeDuration }} in the future."}

      - alert: ProxyNotConfigured
        expr: |
          increase(payzer_refusals_total{code="proxy_not_configured"}[15m]) > 0
            or (payzer_refusals_total{code="proxy_not_configured"}
              unless payzer_refusals_total{code="proxy_not_configured"} offset 15m)
        labels: {severity: page}
        annotations: {summary: "{{ $labels.job }} gets forwarded requests, and PAYZER_TRUSTED_PROXIES is not set."}

      - alert: ManyServerErrors
        expr: |
          sum by (job) (rate(payzer_request_seconds_count{status=~"5.."}[5m]))
            / sum by (job) (rate(payzer_request_seconds_count[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.job }} fails {{ $value | humanizePercentage }} of requests."}

      - alert: UnexpectedError
        # A code has no series until its first use, so a new series counts too.
        expr: |
          increase(payzer_refusals_total{code="internal_error"}[15m]) > 0
            or (payzer_refusals_total{code="internal_error"}
              unless payzer_refusals_total{code="internal_error"} offset 15m)
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.job }} returned 500."}

      - alert: PaymentsSlow
        # A payment that carries a PIN waits for bcrypt, so the threshold is well above that.
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(payzer_request_seconds_bucket{route="/v1/transfers", method="POST"}[5m]))
          ) > 1
        for: 10m
        labels: {severity: page}
        annotations: {summary: "The 95th percentile of payment latency exceeds 1 s."}

      - alert: LiveEventsLate
        expr: max(payzer_outbox_age_seconds{channel="live"}) > 30
        for: 2m
        labels: {severity: page}
        annotations: {summary: "Live events are {{ $value | humanizeDuration }} behind."}

      - alert: OutboxBacklog
        expr: max by (channel) (payzer_outbox_age_seconds{channel!="live"}) > 900
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "The {{ $labels.channel }} channel is {{ $value | humanizeDuration }} behind."}

      - alert: ProviderFailing
        expr: sum by (provider) (increase(payzer_provider_errors_total[5m])) >= 5
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Calls to {{ $labels.provider }} keep failing."}

      - alert: CodesUndelivered
        expr: |
          sum(increase(payzer_sms_statuses_total{kind="code", status!="delivered"}[15m])) >= 5
            and sum(increase(payzer_sms_statuses_total{kind="code", status!="delivered"}[15m]))
              / sum(increase(payzer_sms_statuses_total{kind="code"}[15m])) > 0.5
        labels: {severity: page}
        annotations: {summary: "{{ $value | humanize }} OTPs, over half, were not delivered in 15 minutes."}

      - alert: RateUnusable
        expr: max by (currency) (payzer_rate_unusable) == 1
        for: 35m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.currency }} cannot be converted."}

      - alert: FloatShort
        expr: min by (currency) (payzer_float_surplus_minor) < 0
        for: 24h
        labels: {severity: ticket}
        annotations: {summary: "Cash in {{ $labels.currency }} has been below what customers are owed for a day."}

      - alert: TaskOverdue
        expr: min by (task) (payzer_task_overdue_seconds) > 1800
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.task }} is {{ $value | humanizeDuration }} overdue."}

      - alert: StaffQueueWaiting
        expr: max by (queue) (payzer_staff_queue) > 0
        for: 24h
        labels: {severity: ticket}
        annotations: {summary: "The {{ $labels.queue }} queue has not been empty for a day."}

      - alert: SwitchLeftOn
        expr: max(payzer_switches_stopped) > 0
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "A kill switch has been on for an hour."}
