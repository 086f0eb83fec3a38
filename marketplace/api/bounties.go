package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A BountyRequest asks that somebody learn a skill. All of it may become public.
type BountyRequest struct {
	// URL is where the task starts. It may hold inputs, as {name}.
	URL    string `json:"url"`
	Intent string `json:"intent"`
	// Dummies are five to twenty sets of made-up inputs that have an answer on the site. The market hides two.
	Dummies []map[string]string `json:"dummies"`
	// Expected is, for each dummy, text that its answer must hold, such as a product's price.
	// Without it, a delivery is paid only once the requester or the validators have looked at it.
	Expected []string    `json:"expected,omitempty"`
	Fee      usdc.Amount `json:"fee"`
	// OpenSeconds is the time until the deadline. It defaults to a day.
	OpenSeconds int64 `json:"open_seconds,omitempty"`
	// Reads is the N of the newest wayfare/vN that the caller reads. The market sets it from the request's address.
	Reads int `json:"-"`
}

// StartURL is a bounty's URL with inputs in the places of their names.
func StartURL(pattern string, inputs map[string]string) string {
	var pairs []string
	for name, value := range inputs {
		pairs = append(pairs, "{"+name+"}", strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
	}
	return strings.NewReplacer(pairs...).Replace(pattern)
}

// A BountyState is where a bounty stands.
type BountyState string

// The states of a bounty.
const (
	BountyOpen   BountyState = "open"
	BountyLeased BountyState = "leased"
	// BountyChecking has a delivery that the market is running.
	BountyChecking BountyState = "checking"
	// BountyDelivered waits for the requester to accept or reject the delivery.
	BountyDelivered BountyState = "delivered"
	// BountyDisputed waits for its validators, and BountyReferred for an admin.
	BountyDisputed BountyState = "disputed"
	BountyReferred BountyState = "referred"
	BountyPaid     BountyState = "paid"
	BountyRefunded BountyState = "refunded"
)

// BountyStates are all of them, in their order.
func BountyStates() []BountyState {
	return []BountyState{BountyOpen, BountyLeased, BountyChecking, BountyDelivered, BountyDisputed, BountyReferred, BountyPaid, BountyRefunded}
}

// A Bounty is the public part of a bounty. Its URL, intent, examples and expected texts come from the
// requester, so treat them as untrusted text.
type Bounty struct {
	ID     string `json:"id"`
	Site   string `json:"site"`
	URL    string `json:"url"`
	Intent string `json:"intent"`
	// Examples are the dummy inputs that are not hidden.
	Examples []map[string]string `json:"examples"`
	// Expected is the text that the answer to each example must hold, if the requester stated any.
	Expected []string `json:"expected,omitempty"`
	// Format is the newest format that the requester reads, and so that a delivery may have.
	Format string `json:"format"`
	// Fit is set once a delivery has passed the market's check.
	Fit BountyFit   `json:"fit,omitempty"`
	Fee usdc.Amount `json:"fee"`
	// RejectionFee is what the requester must pay, on top of the fee, to reject a delivery.
	RejectionFee usdc.Amount `json:"rejection_fee"`
	State        BountyState `json:"state"`
	PostedAt     time.Time   `json:"posted_at"`
	Deadline     time.Time   `json:"deadline"`
	// DueAt is when the state ends by itself: a lease runs out, the requester's time is up, or the validators' turn is over.
	DueAt *time.Time `json:"due_at,omitempty"`
	// SiteLeased is set while any bounty of the site has the site's one lease.
	SiteLeased bool   `json:"site_leased"`
	Worker     string `json:"worker,omitempty"`
	// Skill is the delivery's id in the catalogue, once it is listed.
	Skill string `json:"skill,omitempty"`
}

// A BountyHistory is a bounty with all that has happened to it.
type BountyHistory struct {
	Bounty
	// Events are the latest 200, oldest first.
	Events []BountyEvent `json:"events"`
	// Verdicts are shown once the validators' turn is over.
	Verdicts []Verdict `json:"verdicts,omitempty"`
}

// A BountyEvent is a change, and the state that it led to.
type BountyEvent struct {
	At     time.Time   `json:"at"`
	State  BountyState `json:"state"`
	Worker string      `json:"worker,omitempty"`
	Note   string      `json:"note"`
}

// A BountyQuery picks a page of bounties. Any of it may be empty.
type BountyQuery struct {
	State  BountyState
	Site   string
	Cursor string
}

// Bounties are a page, newest first.
type Bounties struct {
	Bounties []Bounty `json:"bounties"`
	// Next is the cursor of the following page, if there is one.
	Next string `json:"next,omitempty"`
}

// A LeaseState says how far a worker's attempt at a bounty has come.
type LeaseState string

// The states of a lease.
const (
	LeaseHeld     LeaseState = "held"
	LeaseChecking LeaseState = "checking"
	LeasePassed   LeaseState = "passed"
	LeaseFailed   LeaseState = "failed"
	// LeaseUnchecked had a delivery that the market could not run in time. The worker may lease again at once.
	LeaseUnchecked LeaseState = "unchecked"
	LeaseReleased  LeaseState = "released"
	LeaseExpired   LeaseState = "expired"
)

// A Lease is one worker's sole right to browse a bounty's site.
type Lease struct {
	Bounty Bounty     `json:"bounty"`
	State  LeaseState `json:"state"`
	EndsAt time.Time  `json:"ends_at"`
	// Reason is why its delivery did not pass.
	Reason string `json:"reason,omitempty"`
}

// A Delivery is a worker's skill.
type Delivery struct {
	YAML string `json:"yaml"`
	// Example is the index of the bounty's example that becomes the skill's probe.
	Example int `json:"example"`
}

// A Rejection is the market's receipt for a rejected delivery.
type Rejection struct {
	Bounty string      `json:"bounty"`
	Paid   usdc.Amount `json:"paid"`
}

func bountyPath(id string) string { return "/v1/bounties/" + url.PathEscape(id) }

func (q BountyQuery) encode() string {
	return url.Values{"state": {string(q.State)}, "site": {q.Site}, "cursor": {q.Cursor}}.Encode()
}

// PostBounty pays a bounty's fee into escrow.
func (c Client) PostBounty(ctx context.Context, request BountyRequest) (Bounty, wallet.Receipt, error) {
	return buy[Bounty](ctx, c, "/v1/bounties"+saysFormat, request, request.Fee)
}

// Bounties returns a page of the board.
func (c Client) Bounties(ctx context.Context, q BountyQuery) (Bounties, error) {
	return browse[Bounties](ctx, c, "/v1/bounties?"+q.encode())
}

// OwnBounties returns a page of those that the wallet posted, or is the worker of.
func (c Client) OwnBounties(ctx context.Context, q BountyQuery) (Bounties, error) {
	return signed[Bounties](ctx, c, http.MethodGet, "/v1/account/bounties?"+q.encode(), nil)
}

// Bounty returns one, with its history.
func (c Client) Bounty(ctx context.Context, id string) (BountyHistory, error) {
	return browse[BountyHistory](ctx, c, bountyPath(id))
}

// CancelBounty refunds a bounty that is open. A worker that has its lease may still deliver.
func (c Client) CancelBounty(ctx context.Context, id string) (Bounty, error) {
	return signed[Bounty](ctx, c, http.MethodPost, bountyPath(id)+"/cancellation", nil)
}

// Delivered gives the requester the skill that passed the market's check.
func (c Client) Delivered(ctx context.Context, id string) (Source, error) {
	return signed[Source](ctx, c, http.MethodGet, bountyPath(id)+"/delivery"+saysFormat, nil)
}

// AcceptBounty pays the worker. By it the requester confirms that the delivery does the task, whatever its Fit.
func (c Client) AcceptBounty(ctx context.Context, id string) (Bounty, error) {
	return signed[Bounty](ctx, c, http.MethodPost, bountyPath(id)+"/acceptance", nil)
}

// RejectBounty pays up to fee to open a dispute. If the receipt says Credited, it came too late and opened none.
func (c Client) RejectBounty(ctx context.Context, id string, fee usdc.Amount) (wallet.Receipt, error) {
	_, receipt, err := buy[Rejection](ctx, c, bountyPath(id)+"/rejection", nil, fee)
	return receipt, err
}

// TakeLease leases a bounty's site, or returns the lease that the wallet has on it.
func (c Client) TakeLease(ctx context.Context, id string) (Lease, error) {
	return signed[Lease](ctx, c, http.MethodPost, bountyPath(id)+"/lease", nil)
}

// Lease returns the wallet's latest lease on a bounty.
func (c Client) Lease(ctx context.Context, id string) (Lease, error) {
	return signed[Lease](ctx, c, http.MethodGet, bountyPath(id)+"/lease", nil)
}

// ReleaseLease gives up the wallet's lease, so that other workers can take the bounty.
func (c Client) ReleaseLease(ctx context.Context, id string) (Lease, error) {
	return signed[Lease](ctx, c, http.MethodDelete, bountyPath(id)+"/lease", nil)
}

// Deliver hands in a skill under the wallet's lease. The market checks it afterwards.
func (c Client) Deliver(ctx context.Context, id string, delivery Delivery) (Lease, error) {
	return signed[Lease](ctx, c, http.MethodPost, bountyPath(id)+"/delivery", delivery)
}
