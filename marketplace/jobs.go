package marketplace

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/jobs"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/pace"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// periodicJobs is the job table. The names are stored with the jobs, and label their metrics.
func (m *Market) periodicJobs(tick time.Duration, network *solana.Chain) []jobs.Periodic {
	often, seldom := min(time.Minute, 10*tick), min(time.Hour, 120*tick)
	return []jobs.Periodic{
		{Name: jobs.ResolvePayments, Every: tick, Run: m.Checkout.Gate.Resolve},
		{Name: "refresh_statement", Every: tick, Run: m.Statements.Refresh},
		{Name: "advance_orders", Every: tick, Run: m.AdvanceOrders},
		{Name: "pay_out", Every: tick, Run: func(ctx context.Context) error {
			return errors.Join(sales.Refund(ctx, m.db), m.Sales.ReleaseEarnings(ctx), m.Payouts.RequestEarnings(ctx),
				m.Sender.Pay(ctx), m.Sender.Move(ctx))
		}},
		{Name: "advance_bounties", Every: tick, Run: m.Bounties.Scheduler.Advance},
		{Name: "checkpoint_ledger", Every: time.Minute,
			Run: func(ctx context.Context) error { return ledger.Checkpoint(ctx, m.db) }},
		{Name: "extend_log", Every: often, Run: func(ctx context.Context) error { return booklog.Extend(ctx, m.db, m.signer) }},
		{Name: "watch_fee_payer", Every: 10 * tick, Run: func(ctx context.Context) error {
			warning, err := audit.FeePayerWarning(ctx, network, m.book.FeePayer)
			if warning != "" {
				m.Logger.WarnContext(ctx, warning)
			}
			return err
		}},
		{Name: "watch_gas", Every: min(5*time.Minute, 30*tick), Run: m.WatchGas},
		{Name: "embed_skills", Every: often, Run: m.Search.EmbedMissing},
		{Name: "reprice", Every: tick, Run: m.Prices.RepriceDue},
		{Name: "fill_result_fields", Every: time.Hour, Run: func(ctx context.Context) error {
			return listing.FillResultFields(ctx, m.db)
		}},
		{Name: "reseal_grounds", Every: time.Hour, Run: m.Grounds.Reseal},
		{Name: "prune", Every: time.Hour, Run: m.Prune},
		{Name: "sweep", Every: often, Run: m.Trust.Sweep},
		{Name: "recheck_proofs", Every: often, Run: m.Sites.Recheck},
		{Name: "expire_trust", Every: seldom, Run: m.Trust.Expire},
		{Name: "reconcile", Every: seldom, Run: m.Reconciler.Reconcile},
		{Name: "expire_purchases", Every: seldom, Run: m.Checkout.Payments.CreditUncollected},
	}
}

// Prune deletes old rows from the tables that grow with traffic and are no part of the ledger or the catalogue.
func (m *Market) Prune(ctx context.Context) error {
	return errors.Join(m.Checkout.Prune(ctx), m.Keys.Prune(ctx), m.Sessions.Prune(ctx),
		m.Submissions.Prune(ctx), m.Search.PruneMisses(ctx), pace.Prune(ctx, m.db))
}

func (m *Market) wireJobs(tick time.Duration, network *solana.Chain) (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(m.Reviewer.Review))
	river.AddWorker(workers, river.WorkFunc(m.Bounties.Checker.Check))
	m.Jobs, err = jobs.New(jobs.Config{
		DB: m.db, Periodic: m.periodicJobs(tick, network), Workers: workers, Now: m.Now, Logger: m.Logger,
		Queues: map[string]river.QueueConfig{review.Queue: {MaxWorkers: 8}, bounty.CheckQueue: {MaxWorkers: 16}},
	})
	return err
}
