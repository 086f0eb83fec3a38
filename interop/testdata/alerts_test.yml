# Each rule is silent in a healthy first hour, and fires in the second.
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'wayfare_reconciliation_gap_usdc', values: "0x60 5x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareReconciliationGap}
      - {eval_time: 115m, alertname: WayfareReconciliationGap, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "The book and the chain disagree."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_reconciliation_gap_usdc', values: "5x60 -0.000001x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareTreasuryShort}
      - {eval_time: 115m, alertname: WayfareTreasuryShort, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "The chain holds less than the book says."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_hot_short_usdc', values: "0x60 7x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareHotWalletShort}
      - {eval_time: 115m, alertname: WayfareHotWalletShort, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "Payouts wait for money from the cold address."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_payouts_frozen', values: "0x60 1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfarePayoutsFrozen}
      - {eval_time: 115m, alertname: WayfarePayoutsFrozen, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No payout is being signed."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_backlog_oldest_seconds{backlog="unknown_payments"}', values: "150x60 700x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfarePaymentsUnknown}
      - {eval_time: 115m, alertname: WayfarePaymentsUnknown, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "A payment's outcome has been unknown for ten minutes."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_backlog_oldest_seconds{backlog="payouts"}', values: "200x60 2000x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfarePayoutBacklog}
      - {eval_time: 115m, alertname: WayfarePayoutBacklog, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "A payout has waited for half an hour."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_fee_payer_sol{address="A"}', values: "1x60 0.05x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareFeePayerLow}
      - {eval_time: 115m, alertname: WayfareFeePayerLow, exp_alerts: [{exp_labels: {severity: page, address: A}, exp_annotations: {summary: "The fee payer A is running out of SOL."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_backend_up{backend="chain"}', values: "1x60 0x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareBackendDown}
      - {eval_time: 115m, alertname: WayfareBackendDown, exp_alerts: [{exp_labels: {severity: page, backend: chain}, exp_annotations: {summary: "The chain does not answer a replica."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_chore_runs_total{chore="pay_out",outcome="passed"}', values: "0+6x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareNoWorker}
      - {eval_time: 115m, alertname: WayfareNoWorker, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No replica is running jobs."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_chore_runs_total{chore="pay_out",outcome="passed"}', values: "0+6x30 180x90"}
      - {series: 'wayfare_chore_runs_total{chore="pay_out",outcome="failed"}', values: "0+1x120"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareChoreFailing}
      - {eval_time: 115m, alertname: WayfareChoreFailing, exp_alerts: [{exp_labels: {severity: ticket, chore: pay_out}, exp_annotations: {summary: "The chore pay_out has only failed for an hour."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_chore_runs_total{chore="refresh_statement",outcome="passed"}', values: "0+5x60 300x60"}
      - {series: 'wayfare_chore_runs_total{chore="refresh_statement",outcome="failed"}', values: "0+1x120"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareSignerDown}
      - {eval_time: 115m, alertname: WayfareSignerDown, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "No worker gets a statement from the signer, so payouts wait."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_backlog_oldest_seconds{backlog="checks"}', values: "600x60 30000x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareVerificationLag}
      - {eval_time: 115m, alertname: WayfareVerificationLag, exp_alerts: [{exp_labels: {severity: ticket}, exp_annotations: {summary: "Checks or reviews have fallen behind."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_sites_cut_off', values: "0x60 1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareSitesCutOff}
      - {eval_time: 115m, alertname: WayfareSitesCutOff, exp_alerts: [{exp_labels: {severity: ticket}, exp_annotations: {summary: "A worker's checks reach no site."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_http_refused_total{code="overloaded",work="unpaid"}', values: "0+9x120"}
      - {series: 'wayfare_http_refused_total{code="overloaded",work="paid"}', values: "0x60 0+1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareSheddingPaidWork}
      - {eval_time: 115m, alertname: WayfareSheddingPaidWork, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "Buyers are being turned away for lack of room."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_gas_price_stale', values: "0x60 1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareGasPriceStale}
      - {eval_time: 115m, alertname: WayfareGasPriceStale, exp_alerts: [{exp_labels: {severity: ticket}, exp_annotations: {summary: "The gas price is stale or missing, so users are charged at the ceiling."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_transfers_limited', values: "0x60 1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareTransfersLimited}
      - {eval_time: 115m, alertname: WayfareTransfersLimited, exp_alerts: [{exp_labels: {severity: page}, exp_annotations: {summary: "Payments keep failing on the chain, so wallets with no record cannot pay by transfer."}}]}
  - interval: 1m
    input_series:
      - {series: 'wayfare_backlog_items{backlog="orders"}', values: "0x60 1x60"}
    alert_rule_test:
      - {eval_time: 59m, alertname: WayfareOrderWaiting}
      - {eval_time: 115m, alertname: WayfareOrderWaiting, exp_alerts: [{exp_labels: {severity: ticket}, exp_annotations: {summary: "An order on the treasury waits for its admins, or for its delay to end."}}]}
