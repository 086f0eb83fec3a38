package marketplace

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// standingTimeout is within Prometheus's default of ten seconds.
const standingTimeout = 5 * time.Second

// Metrics reads the market's Standing at each scrape, so every replica reports the same book.
func (m *Market) Metrics() prometheus.Collector { return collector{m} }

type collector struct{ *Market }

// Describe says nothing, since what is collected depends on what answers.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("wayfare_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	c.choreRuns.Collect(out)
	pool := c.DB.Stat()
	gauge("database_connections_in_use", "Of this replica's pool.", float64(pool.AcquiredConns()), nil)
	gauge("database_connections_limit", "The size of this replica's pool.", float64(pool.MaxConns()), nil)
	gauge("sites_cut_off", "1 while this replica's checks reach no site, and so do not count.", oneIf(c.Trust.CutOff()), nil)

	ctx, cancel := context.WithTimeout(context.Background(), standingTimeout)
	defer cancel()
	s, err := c.Standing(ctx)
	const upHelp = "1 if it answered this scrape."
	gauge("backend_up", upHelp, oneIf(err == nil), prometheus.Labels{"backend": "database"})
	gauge("backend_up", upHelp, oneIf(s.Holding != nil), prometheus.Labels{"backend": "chain"})
	if s.FeePayerLamports != nil {
		gauge("fee_payer_sol", "What is left for network fees.", float64(*s.FeePayerLamports)/float64(solana.LamportsPerSOL), prometheus.Labels{"address": c.book.FeePayer.String()})
	}
	if err != nil {
		return
	}
	if s.Holding != nil {
		gauge("reconciliation_gap_usdc", "What the chain holds beyond the book, allowing for money in flight.", dollars(s.Gap), nil)
	}
	gauge("treasury_usdc", "The treasury in the book.", dollars(s.Treasury), nil)
	gauge("liabilities_usdc", "The part of the treasury that is other people's.", dollars(s.Liabilities), nil)
	gauge("payouts_frozen", "1 while no payout is signed.", oneIf(s.FrozenBecause != ""), nil)
	for name, b := range map[string]audit.Backlog{
		"unknown_payments": s.UnknownPayments, "payouts": s.OpenPayouts, "deposits": s.Deposits, "losses": s.Losses,
		"reviews": s.Reviews, "checks": s.Checks, "referrals": s.Referrals,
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
