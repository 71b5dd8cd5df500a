# Alert rules for streamdisc-server's /metrics. Set the thresholds to suit your streams.
groups:
  - name: streamdisc
    rules:
      - alert: StreamdiscDriftCostsAccuracy
        expr: streamdisc_drift_alert_size > 0 and streamdisc_drift_information_lost >= 0.1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stream }}: the baseline's cuts no longer fit {{ $labels.attribute }}"
          dashboard: "https://{{ $labels.instance }}/#stream={{ $labels.stream }}&attribute={{ $labels.attribute | urlquery }}"

      - alert: StreamdiscDrift
        expr: streamdisc_open_alerts > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stream }} has {{ $value }} open alerts of kind {{ $labels.kind }}"
          dashboard: "https://{{ $labels.instance }}/#stream={{ $labels.stream }}"

      - alert: StreamdiscNoRows
        expr: streamdisc_seconds_since_last_row > 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stream }} has had no rows for {{ $value | humanizeDuration }}"

      - alert: StreamdiscNoLabels
        expr: streamdisc_seconds_since_last_label > 24 * 3600 and streamdisc_seconds_since_last_row < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stream }} gets rows but no labels, so a moved boundary would go unseen"

      - alert: StreamdiscSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, method, le) (
            rate(streamdisc_request_duration_seconds_bucket{method=~"Discretize|Learn"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "1% of {{ $labels.method }} calls take over {{ $value | humanizeDuration }}"

      - alert: StreamdiscFailing
        expr: rate(streamdisc_requests_total{code=~"INTERNAL|DATA_LOSS|UNAVAILABLE"}[5m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.method }} calls are ending in {{ $labels.code }}"

      - alert: StreamdiscMetricsIncomplete
        expr: streamdisc_streams_omitted > 0 or streamdisc_streams_unmeasured > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} streams lack some of their series"
