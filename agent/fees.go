package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const (
	// maxOwed bounds what runs may owe while a market is out of reach.
	maxOwed = 50 * usdc.Cent
	// patientFeeTimeout is for a payment that no run waits on.
	patientFeeTimeout = time.Minute
)

var errTooMuchOwed = errors.New("too much is owed for earlier runs")

// An OwedFee is the fee of a successful run that is not known to be paid. It
// is a file from before its first payment is tried, and the market takes it once.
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

// OwedFees is a list of them, oldest first.
type OwedFees []OwedFee

// Total is their sum.
func (fees OwedFees) Total() (total usdc.Amount) {
	for _, fee := range fees {
		total += fee.Fee
	}
	return total
}

func (a *Agent) feePath(name string) string { return filepath.Join(a.walletPath("owed"), name) }

// OwedFees returns the site fees that are still to be paid.
func (a *Agent) OwedFees() (OwedFees, error) {
	files, err := os.ReadDir(a.feePath(""))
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
		err := readJSON(a.feePath(file.Name()), &fee)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && (fee.Run != run || fee.Fee <= 0) {
			err = errors.New("it holds no fee")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", a.feePath(file.Name()), err)
		}
		fees = append(fees, fee)
	}
	slices.SortFunc(fees, func(x, y OwedFee) int { return x.At.Compare(y.At) })
	return fees, nil
}

// PayFees pays what is owed, except what another run is paying. It returns what it paid.
func (a *Agent) PayFees(ctx context.Context) (usdc.Amount, error) {
	return a.payOwed(ctx, func(string) bool { return false }, patientFeeTimeout)
}

func (a *Agent) payOwed(ctx context.Context, skip func(market string) bool, timeout time.Duration) (total usdc.Amount, _ error) {
	fees, err := a.OwedFees()
	if err != nil {
		return 0, err
	}
	var failures []error
	var failed []string
	for _, fee := range fees {
		if slices.Contains(failed, fee.Market) || skip(fee.Market) {
			continue
		}
		err := a.holdingFee(fee.Run, func() error {
			// Its last holder may have paid it.
			if _, err := os.Stat(a.feePath(fee.Run + ".json")); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			paid, err := a.payFee(ctx, fee, timeout)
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

// holdingFee calls pay unless somebody else holds the fee. The lock is the system's, so it ends with its process.
func (a *Agent) holdingFee(run string, pay func() error) error {
	if err := os.MkdirAll(a.feePath(""), 0o700); err != nil {
		return err
	}
	lock := flock.New(a.feePath(run + ".lock"))
	if held, err := lock.TryLock(); !held {
		return err
	}
	err := errors.Join(pay(), lock.Unlock())
	// While the fee is owed, a new file in its place would let two hold it.
	if _, gone := os.Stat(a.feePath(run + ".json")); errors.Is(gone, fs.ErrNotExist) {
		_ = os.Remove(lock.Path())
	}
	return err
}

// payFee forgets a fee once the market has taken it, or has said that it never will.
func (a *Agent) payFee(ctx context.Context, fee OwedFee, timeout time.Duration) (usdc.Amount, error) {
	market, err := a.Market(ctx, fee.Market)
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
			a.rest(ctx, fee.Market)
		}
		return 0, err
	}
	_ = os.Remove(a.restPath(fee.Market))
	if paid.Amount != fee.Fee {
		// The terms that asked for it are out of date.
		a.terms(ctx, fee.Market, fee.Origin, 0)
	}
	return paid.Amount, os.Remove(a.feePath(fee.Run + ".json"))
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
