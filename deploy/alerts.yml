# Prometheus rules for a market. docs/operations.md says what to do for each.
# Every replica reports the same book, so most rules take the worst that any sees.
groups:
  - name: wayfare
    rules:
      - alert: WayfareReconciliationGap
        expr: max(abs(wayfare_reconciliation_gap_usdc)) > 0
        for: 30m # Reconciliation books a stray deposit within 20 minutes.
        labels: {severity: page}
        annotations: {summary: "The book and the chain disagree."}
      - alert: WayfareTreasuryShort
        expr: min(wayfare_reconciliation_gap_usdc) < 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "The chain holds less than the book says."}
      - alert: WayfarePayoutsFrozen
        expr: max(wayfare_payouts_frozen) == 1
        labels: {severity: page}
        annotations: {summary: "No payout is being signed."}
      - alert: WayfareHotWalletShort
        expr: max(wayfare_hot_short_usdc) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Payouts wait for money from the cold address."}
      - alert: WayfarePaymentsUnknown
        expr: max(wayfare_backlog_oldest_seconds{backlog="unknown_payments"}) > 600
        labels: {severity: page}
        annotations: {summary: "A payment's outcome has been unknown for ten minutes."}
      - alert: WayfarePayoutBacklog
        expr: max(wayfare_backlog_oldest_seconds{backlog="payouts"}) > 1800
        labels: {severity: page}
        annotations: {summary: "A payout has waited for half an hour."}
      - alert: WayfareFeePayerLow
        expr: min by (address) (wayfare_fee_payer_sol) < 0.1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The fee payer {{ $labels.address }} is running out of SOL."}
      - alert: WayfareGasPriceStale
        expr: max(wayfare_gas_price_stale) == 1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "The gas price is stale or missing, so users are charged at the ceiling."}
      - alert: WayfareTransfersLimited
        expr: max(wayfare_transfers_limited) == 1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Payments keep failing on the chain, so wallets with no record cannot pay by transfer."}
      - alert: WayfareBackendDown
        expr: min by (backend) (wayfare_backend_up) == 0
        for: 3m
        labels: {severity: page}
        annotations: {summary: "The {{ $labels.backend }} does not answer a replica."}
      - alert: WayfareNoWorker
        expr: (sum(increase(wayfare_chore_runs_total[5m])) or vector(0)) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "No replica is running jobs."}
      - alert: WayfareSignerDown
        expr: sum(increase(wayfare_chore_runs_total{chore="refresh_statement",outcome="failed"}[5m])) > 0 unless sum(increase(wayfare_chore_runs_total{chore="refresh_statement",outcome="passed"}[5m])) > 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "No worker gets a statement from the signer, so payouts wait."}
      - alert: WayfareChoreFailing
        expr: sum by (chore) (increase(wayfare_chore_runs_total{outcome="failed"}[1h])) > 0 unless sum by (chore) (increase(wayfare_chore_runs_total{outcome="passed"}[1h])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "The chore {{ $labels.chore }} has only failed for an hour."}
      - alert: WayfareVerificationLag
        expr: max(wayfare_backlog_oldest_seconds{backlog="checks"}) > 6 * 3600 or max(wayfare_backlog_oldest_seconds{backlog="reviews"}) > 3600
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Checks or reviews have fallen behind."}
      - alert: WayfareOrderWaiting
        expr: max(wayfare_backlog_items{backlog="orders"}) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "An order on the treasury waits for its admins, or for its delay to end."}
      - alert: WayfareSitesCutOff
        expr: max(wayfare_sites_cut_off) == 1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "A worker's checks reach no site."}
      - alert: WayfareSheddingPaidWork
        expr: sum(rate(wayfare_http_refused_total{code="overloaded",work!="unpaid"}[5m])) > 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: "Buyers are being turned away for lack of room."}
