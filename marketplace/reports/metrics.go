package reports

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// scrapeTimeout is within Prometheus's default timeout of ten seconds.
const scrapeTimeout = 5 * time.Second

// Metrics reads the market's Standing at each scrape, so every replica reports the same book.
type Metrics struct {
	Operations Operations
	// SitesCutOff reports whether this replica's checks are reaching no site at all.
	SitesCutOff func() bool
}

// Describe sends nothing, because the set of metrics depends on whether the database and the chain answer.
func (Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		description := prometheus.NewDesc("wayfare_"+name, help, nil, labels)
		out <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value)
	}
	pool := m.Operations.DB.Stat()
	gauge("database_connections_in_use", "Of this replica's pool.", float64(pool.AcquiredConns()), nil)
	gauge("database_connections_limit", "The size of this replica's pool.", float64(pool.MaxConns()), nil)
	gauge("sites_cut_off", "1 while this replica's checks reach no site, and so do not count.", oneIf(m.SitesCutOff()), nil)

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	s, err := m.Operations.Standing(ctx)
	const upHelp = "1 if it answered this scrape."
	gauge("backend_up", upHelp, oneIf(err == nil), prometheus.Labels{"backend": "database"})
	gauge("backend_up", upHelp, oneIf(s.Holding != nil), prometheus.Labels{"backend": "chain"})
	if s.FeePayerLamports != nil {
		gauge("fee_payer_sol", "What is left for network fees.", float64(*s.FeePayerLamports)/float64(solana.LamportsPerSOL),
			prometheus.Labels{"address": m.Operations.FeePayer.String()})
	}
	if err != nil {
		return
	}
	if s.Holding != nil {
		gauge("reconciliation_gap_usdc", "What the chain holds beyond the book, allowing for money in flight.", dollars(s.Gap), nil)
	}
	gauge("treasury_usdc", "The treasury in the book.", dollars(s.Treasury), nil)
	gauge("cold_usdc", "The part of the treasury that cold addresses hold.", dollars(s.Cold), nil)
	gauge("hot_short_usdc", "What must be moved to the hot wallet for waiting payouts to go out.", dollars(s.ShortBy), nil)
	gauge("payouts_over_limit_usdc", "The payouts that wait for room in the signer's daily limit.", dollars(s.OverLimit), nil)
	gauge("liabilities_usdc", "The part of the treasury that is other people's.", dollars(s.Liabilities), nil)
	gauge("gas_price_stale", "1 while charges use the ceiling, for want of a fresh gas price.", oneIf(s.GasWarning != ""), nil)
	gauge("transfers_limited", "1 while failed payments keep wallets with no record from paying.", oneIf(s.TransfersLimited), nil)
	gauge("payouts_frozen", "1 while no payout is signed.", oneIf(s.FrozenBecause != ""), nil)
	for name, b := range map[string]Backlog{
		"unknown_payments": s.UnknownPayments, "payouts": s.OpenPayouts, "deposits": s.Deposits, "losses": s.Losses,
		"reviews": s.Reviews, "checks": s.Checks, "referrals": s.Referrals, "orders": s.Orders,
	} {
		of := prometheus.Labels{"backlog": name}
		gauge("backlog_items", "How many wait.", float64(b.Count), of)
		gauge("backlog_usdc", "The money that waits.", dollars(b.Amount), of)
		gauge("backlog_oldest_seconds", "How long the oldest has waited.", b.Oldest.Seconds(), of)
	}
}

func dollars(amount usdc.Amount) float64 { return float64(amount) / float64(usdc.Dollar) }

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
