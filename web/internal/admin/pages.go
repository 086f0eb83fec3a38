package admin

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/reports"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Pages holds the use cases that the area calls.
type Pages struct {
	Now        func() time.Time
	Operations Operations
	Book       Book
	Costs      Costs
	Log        Log
	Payments   Payments
	Approvals  Approvals
	Payouts    Payouts
	Sites      Sites
	Trust      Trust
	Purges     Purges
	Board      Board
	Disputes   Disputes
	Policies   Policies
	Jobs       Jobs
}

// Operations reads how the market is doing.
type Operations interface {
	Standing(ctx context.Context) (reports.Standing, error)
	Queues(ctx context.Context) ([]reports.Queue, error)
	FailedJobs(ctx context.Context, before int64) (paging.Page[reports.FailedJob], error)
}

// A Book reads the ledger.
type Book interface {
	Balances(ctx context.Context, names ...ledger.Account) ([]ledger.AccountBalance, error)
	Accounts(ctx context.Context, family accounts.Family, after string) (paging.Page[ledger.AccountBalance], error)
	Statement(ctx context.Context, name ledger.Account, cursor string, limit int) (ledger.Page, error)
	Entries(ctx context.Context, keys ...string) ([]ledger.BookedEntry, error)
	RevenueFlows(ctx context.Context, since time.Time) ([]ledger.Flow, error)
}

// A Log reads what admins have done.
type Log interface {
	List(ctx context.Context, q adminlog.Query) ([]adminlog.Entry, error)
}

// Payments reads buyers' transfers.
type Payments interface {
	Find(ctx context.Context, idOrSignature string) (*reports.Payment, error)
	List(ctx context.Context, state, after string) (paging.Page[reports.Payment], error)
}

// Approvals opens orders. Refund and Assign return none if the amount is small enough to move at once.
type Approvals interface {
	List(ctx context.Context, cursor string) (api.Orders, error)
	Order(ctx context.Context, id string) (api.Order, error)
	Propose(ctx context.Context, kind string, values []string, by adminlog.By) (api.Order, error)
	Refund(ctx context.Context, purchase string, by adminlog.By) (*api.Order, error)
	Assign(ctx context.Context, deposit chain.TxID, owner string, by adminlog.By) (*api.Order, error)
	WriteOff(ctx context.Context, loss chain.TxID, by adminlog.By) (api.Order, error)
}

// Payouts lists and administers payouts and stray transfers. It cannot sign a transaction.
type Payouts interface {
	Payouts(ctx context.Context, state api.PayoutState, batch, after string) (paging.Page[payout.Record], error)
	Payout(ctx context.Context, id string) (payout.Record, error)
	Retry(ctx context.Context, id string, by adminlog.By) error
	FrozenBecause(ctx context.Context) (string, error)
	Freeze(ctx context.Context, by adminlog.By) error
	Resume(ctx context.Context, frozenBecause string, by adminlog.By) error
	Strays(ctx context.Context) ([]payout.Stray, error)
	BookLoss(ctx context.Context, signature chain.TxID, by adminlog.By) error
}

// Sites adds up the fees of all sites.
type Sites interface {
	Takings(ctx context.Context, since time.Time) (api.Takings, error)
}

// Trust lists and moderates skills in any state.
type Trust interface {
	Skills(ctx context.Context, state api.SkillState, site string, at api.PageQuery) (api.HealthPage, error)
	Skill(ctx context.Context, id string) (api.SkillHealth, error)
	Moderate(ctx context.Context, order trust.Order) error
}

// Purges erases any wallet's versions.
type Purges interface {
	ByAdmin(ctx context.Context, by adminlog.By, request api.PurgeRequest) (api.Purge, error)
}

// A Board lists the bounties that are or were in dispute.
type Board interface {
	Disputes(ctx context.Context, q api.BountyQuery) (api.Bounties, error)
}

// Disputes decides the bounties that validators could not.
type Disputes interface {
	Dispute(ctx context.Context, id string) (bounty.Dispute, error)
	Replay(ctx context.Context, dispute bounty.Dispute) (verify.Verdict, error)
	Decide(ctx context.Context, id string, outcome api.BountyState, by adminlog.By) (api.Bounty, error)
	Slash(ctx context.Context, id string, validator chain.Address, by adminlog.By) (api.Bounty, error)
}

// Policies reads and edits the stored policy.
type Policies interface {
	// Latest is not cached, so that an edit shows at once.
	Latest(ctx context.Context) (policy.Policy, error)
	History(ctx context.Context, before, limit int) ([]policy.Revision, error)
	Edit(ctx context.Context, edit policy.Edit) (policy.Revision, error)
}

// Jobs runs a job ahead of its time.
type Jobs interface {
	Retry(ctx context.Context, id int64, by adminlog.By) error
	ResolvePaymentsNow(ctx context.Context, actor string) error
}
