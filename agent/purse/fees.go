package purse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// Fees pays site owners for runs, and keeps what is still owed. It is safe for concurrent use.
type Fees struct {
	home       *home.Home
	purse      *Purse
	markets    *markets.Gateway
	background backgroundPayer
	// underWay is the sum of the listed fees of this process's runs that have not ended.
	underWay atomic.Int64

	// Timeout is how long a run waits for its fee to be paid.
	Timeout time.Duration
}

// NewFees returns the fees of a home. It reads and writes nothing.
func NewFees(h *home.Home, purse *Purse, gateway *markets.Gateway) *Fees {
	return &Fees{
		home: h, purse: purse, markets: gateway, Timeout: 5 * time.Second,
		background: backgroundPayer{wake: make(chan struct{}, 1)},
	}
}

const (
	// maxOwed bounds what runs may owe while a market is out of reach.
	maxOwed = 50 * usdc.Cent
	// patientFeeTimeout is for a payment that no run waits on.
	patientFeeTimeout = time.Minute
)

var errTooMuchOwed = errors.New("too much is owed for earlier runs")

// An OwedFee is the fee of a successful run that is not known to be paid. It is saved as a file before its first
// payment is tried, and the market accepts each run's fee only once.
type OwedFee struct {
	api.SiteFeeRequest
	Market string    `json:"market"`
	At     time.Time `json:"at"`
	// Alias is set if the skill was learned here.
	Alias *feeAlias `json:"alias,omitempty"`
}

// request is what the market is sent.
func (f OwedFee) request() api.SiteFeeRequest {
	request := f.SiteFeeRequest
	if f.Alias != nil {
		request.Skill, request.Origin = f.Alias.Skill, f.Alias.Origin
	}
	return request
}

// OwedFees is a list of owed fees, oldest first.
type OwedFees []OwedFee

// Total returns the sum of the fees.
func (fees OwedFees) Total() (total usdc.Amount) {
	for _, fee := range fees {
		total += fee.Fee
	}
	return total
}

func (f *Fees) feePath(name string) string { return filepath.Join(f.purse.path("owed"), name) }

// Owed returns the site fees that are still to be paid.
func (f *Fees) Owed() (OwedFees, error) {
	files, err := os.ReadDir(f.feePath(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list owed fees: %w", err)
	}
	fees := OwedFees{}
	for _, file := range files {
		run, isFee := strings.CutSuffix(file.Name(), ".json")
		if !isFee {
			continue
		}
		var fee OwedFee
		err := home.ReadJSON(f.feePath(file.Name()), &fee)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && (fee.Run != run || fee.Fee <= 0) {
			err = errors.New("it holds no fee")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", f.feePath(file.Name()), err)
		}
		fees = append(fees, fee)
	}
	slices.SortFunc(fees, func(x, y OwedFee) int { return x.At.Compare(y.At) })
	return fees, nil
}

// PayOwed pays what is owed, except what another run is paying. It returns what it paid.
func (f *Fees) PayOwed(ctx context.Context) (usdc.Amount, error) {
	return f.payOwed(ctx, func(string) bool { return false }, patientFeeTimeout)
}

func (f *Fees) payOwed(ctx context.Context, skip func(market string) bool, timeout time.Duration) (total usdc.Amount, _ error) {
	fees, err := f.Owed()
	if err != nil {
		return 0, err
	}
	var failures []error
	var failed []string
	for _, fee := range fees {
		if slices.Contains(failed, fee.Market) || skip(fee.Market) {
			continue
		}
		err := f.holdingFee(fee.Run, func() error {
			// Another process may have paid the fee just before this one got the lock.
			if _, err := os.Stat(f.feePath(fee.Run + ".json")); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			paid, err := f.payFee(ctx, fee, timeout)
			total += paid
			return err
		})
		if err == nil {
			continue
		}
		failures = append(failures, fmt.Errorf("pay the fee for %s: %w", fee.Origin, err))
		if !api.IsInvalid(err) {
			failed = append(failed, fee.Market)
		}
	}
	return total, errors.Join(failures...)
}

// holdingFee calls pay while it holds the fee's lock, and does nothing if another run holds it. The lock is the
// operating system's, so a process that dies releases it.
func (f *Fees) holdingFee(run string, pay func() error) error {
	if err := os.MkdirAll(f.feePath(""), 0o700); err != nil {
		return err
	}
	lock := flock.New(f.feePath(run + ".lock"))
	if held, err := lock.TryLock(); !held {
		return err
	}
	err := errors.Join(pay(), lock.Unlock())
	// The lock file is removed only once the fee is paid. Otherwise two processes could each lock a different file of
	// this name, and both pay.
	if _, gone := os.Stat(f.feePath(run + ".json")); errors.Is(gone, fs.ErrNotExist) {
		_ = os.Remove(lock.Path())
	}
	return err
}

// payFee pays one fee, and deletes its file once the market has accepted it or has said that it is not owed.
func (f *Fees) payFee(ctx context.Context, fee OwedFee, timeout time.Duration) (usdc.Amount, error) {
	market, err := f.purse.Client(ctx, fee.Market)
	if err != nil {
		return 0, err
	}
	defer func() { _ = market.Wallet.Close() }()
	paying, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	paid, _, err := market.PaySiteFee(paying, fee.request())
	dropped := api.CodeOf(err) == api.NotOwed
	if err != nil && !dropped {
		if !cannotAfford(err) && !api.IsInvalid(err) {
			f.markets.NoteDown(ctx, fee.Market)
		}
		return 0, err
	}
	f.markets.NoteUp(fee.Market)
	if paid.Amount != fee.Fee {
		// The market took another amount than the stored terms named, so those are out of date and are fetched again.
		f.markets.Terms(ctx, fee.Market, fee.Origin, 0)
	}
	return paid.Amount, os.Remove(f.feePath(fee.Run + ".json"))
}

func cannotAfford(err error) bool {
	return errors.Is(err, wallet.ErrNoFunds) || errors.Is(err, wallet.ErrOverCap)
}

// feeAdvice is the next step for a fee that could not be paid.
func feeAdvice(err error) advice.Text {
	switch {
	case errors.Is(err, ErrNoWallet):
		return advice.Of(advice.FundNewWallet)
	case errors.Is(err, wallet.ErrOverCap):
		return advice.Of(advice.WaitOrRaiseCaps)
	case errors.Is(err, wallet.ErrNoFunds):
		return advice.Of(advice.FundWallet)
	case errors.Is(err, wallet.ErrPending):
		return advice.Plain("Call again with the same inputs, which shows the same payment.")
	case errors.Is(err, errTooMuchOwed):
		return advice.Of(advice.PayOwedFees)
	default:
		return advice.Of(advice.CheckWallet)
	}
}

// ownSkillAlias stands for the id of a skill that was learned here, in the payment of a site's fee.
const ownSkillAlias = "own-skill"

// A feeAlias is what the market is told in place of a run's real skill and origin.
type feeAlias struct {
	Skill  string `json:"skill"`
	Origin string `json:"origin"`
}

// aliasFor tells the market only what it needs to take the fee of the user's own skill: the claim that is paid, and the
// skill's id only if the owner has set a fee for that id.
func aliasFor(terms api.SiteTerms, skillID string) *feeAlias {
	alias := &feeAlias{Skill: ownSkillAlias, Origin: terms.Origin}
	if _, priced := terms.SkillFees[skillID]; priced {
		alias.Skill = skillID
	}
	if terms.Scope == terms.Site {
		alias.Origin = "https://" + terms.Site
	}
	return alias
}
