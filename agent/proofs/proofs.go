// Package proofs checks a wallet's account against a market's signed log, and remembers what it has seen.
//
// What it remembers moves on only when a check passes. A failure is therefore found again by every later check, until
// the market mends it or the user starts over.
package proofs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Checker checks markets for the wallet of one home.
type Checker struct{ Home *home.Home }

// Options change what a check trusts.
type Options struct {
	// Signer, if set, is the identity that must have signed the log. Otherwise the first check pins the one that the
	// market names.
	Signer custody.Identity
	// StartOver sets aside what earlier checks saw, and accepts whatever is in dispute. Every proof must still hold.
	// The pinned signer stays, unless Signer names another.
	StartOver bool
}

// A Status sums up a check.
type Status string

// The outcomes of a check.
const (
	Verified Status = "verified"
	// Stalled means that nothing is wrong with the log, except that it has not been kept up.
	Stalled Status = "stalled"
	Failed  Status = "failed"
)

// An Outcome is what a check found.
type Outcome struct {
	Status Status `json:"status"`
	Wallet string `json:"wallet"`
	Signer string `json:"signer"`
	// Pinned means that this check took Signer on the market's word.
	Pinned bool `json:"pinned_now"`
	// Failures say why the check failed.
	Failures []string `json:"failures"`
	// Evidence is a file with what the market signed and showed. A check that fails or starts over leaves one.
	Evidence string `json:"evidence,omitempty"`
	// Report is nil if a proof failed.
	*proof.Report
}

// A record is all that is kept about one market.
type record struct {
	Market string           `json:"market"`
	Signer custody.Identity `json:"signer"`
	Memory proof.Memory     `json:"memory"`
}

type evidence struct {
	At      time.Time `json:"at"`
	Outcome Outcome   `json:"outcome"`
	// Earlier is what the last sound check left, and Pages are the last two that this one read.
	Earlier record             `json:"earlier"`
	Pages   []proof.WalletPage `json:"pages"`
}

// Check reads the wallet's new entries at market, and checks them. An error means that no check could be made.
func (c Checker) Check(ctx context.Context, market api.Client, options Options) (outcome Outcome, err error) {
	market.URL = strings.TrimRight(market.URL, "/")
	name := home.FileName(market.URL, market.Wallet.Address())
	err = c.Home.Locked("proofs-"+name, func() error {
		outcome, err = c.check(ctx, market, options, name)
		return err
	})
	return outcome, err
}

func (c Checker) check(ctx context.Context, market api.Client, options Options, name string) (Outcome, error) {
	path := c.Home.Path("wallet", "proofs", name+".json")
	earlier := record{Market: market.URL}
	if err := home.ReadJSON(path, &earlier); err != nil && !errors.Is(err, fs.ErrNotExist) && !options.StartOver {
		return Outcome{}, fmt.Errorf("read %s: %w", path, err)
	}
	r := reading{market: market, record: earlier, now: c.Home.Now}
	if options.StartOver {
		// The pin outlives a dispute. Otherwise a market could cause one, and then show a log under a key of its own.
		r.record = record{Market: market.URL, Signer: cmp.Or(options.Signer, earlier.Signer)}
	}
	if r.Signer.IsZero() {
		r.Signer = options.Signer
	} else if !options.Signer.IsZero() && options.Signer != r.Signer {
		return Outcome{}, fmt.Errorf("earlier checks of this market pinned %s, and not %s", r.Signer, options.Signer)
	}
	outcome := Outcome{Status: Verified, Wallet: market.Wallet.Address(), Pinned: r.Signer.IsZero(), Failures: []string{}}
	report, err := r.read(ctx)
	outcome.Signer, outcome.Report = r.Signer.String(), report
	failure, failed := errors.AsType[proofError](err)
	switch {
	case failed:
		outcome.Status, outcome.Failures = Failed, []string{failure.Error()}
	case err != nil:
		return Outcome{}, err
	case len(report.Disputes) > 0 && !options.StartOver:
		outcome.Status, outcome.Failures = Failed, report.Disputes
	case report.Stalled != "":
		outcome.Status = Stalled
	}
	if outcome.Status == Failed || options.StartOver {
		if outcome.Evidence, err = c.keep(evidence{c.Home.Now().UTC(), outcome, earlier, r.pages}); err != nil {
			return Outcome{}, fmt.Errorf("keep the evidence of %q: %w", outcome.Failures, err)
		}
	}
	if outcome.Status != Failed {
		return outcome, write(path, r.record)
	}
	if earlier.Signer.IsZero() {
		// Otherwise a market could answer a first check that failed by showing another log, under another key.
		return outcome, write(path, record{Market: market.URL, Signer: r.Signer})
	}
	return outcome, nil
}

// keep writes the evidence, unless the same failure has left some already.
func (c Checker) keep(e evidence) (path string, _ error) {
	same := append([]string{e.Earlier.Market, e.Outcome.Wallet, e.Earlier.Memory.Head.Text}, e.Outcome.Failures...)
	path = c.Home.Path("wallet", "proofs", "evidence-"+home.FileName(same...)+".json")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, write(path, e)
}

func write[T record | evidence](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return home.WritePrivate(path, text)
}

// A proofError is the market's failure to prove something, as against a failure to reach it.
type proofError struct{ error }

// A reading brings a record up to date.
type reading struct {
	record
	market api.Client
	now    func() time.Time
	pages  []proof.WalletPage
}

func (r *reading) read(ctx context.Context) (*proof.Report, error) {
	receipts, err := receiptsAt(ctx, r.market)
	if err != nil {
		return nil, err
	}
	verifier, err := proof.NewVerifier(r.Signer, r.market.Wallet.Address(), r.Memory)
	if err != nil {
		return nil, err
	}
	var page proof.WalletPage
	for last := false; !last; {
		after, size := verifier.Next()
		if page, err = api.Proofs(ctx, r.market, after, size); err != nil {
			return nil, fmt.Errorf("ask the market for its proofs: %w", err)
		}
		r.pages = append(r.pages[max(len(r.pages)-1, 0):], page)
		if r.Signer.IsZero() {
			if r.Signer, err = custody.ParseIdentity(page.Signer); err != nil {
				return nil, fmt.Errorf("the market names no signer: %w", err)
			}
			if verifier, err = proof.NewVerifier(r.Signer, r.market.Wallet.Address(), r.Memory); err != nil {
				return nil, err
			}
		}
		if page.Signer != r.Signer.String() {
			return nil, proofError{fmt.Errorf("the market names its signer as %.80q, and not as %s. "+
				"Starting over accepts another only if you name it as the signer", page.Signer, r.Signer)}
		}
		if last, err = verifier.Read(page); err != nil {
			return nil, proofError{err}
		}
	}
	report, memory, err := verifier.Finish(page, receipts, r.now())
	if err != nil {
		return nil, proofError{err}
	}
	r.Memory = memory
	return &report, nil
}

// receiptsAt lists the payments that market has said it took.
func receiptsAt(ctx context.Context, market api.Client) (receipts []proof.Receipt, _ error) {
	const all = -1
	journal, err := market.Wallet.Receipts(ctx, all)
	for _, r := range journal {
		taken := r.State == wallet.Paid || r.State == wallet.Credited
		// A transfer whose answer came after the market had dropped its copy has no transaction to look for.
		traceable := r.Means == wallet.Balance || r.Transaction != ""
		if taken && traceable && strings.HasPrefix(r.URL, market.URL+"/v1/") {
			receipts = append(receipts, proof.Receipt{
				ID: r.ID, At: r.At, Amount: r.Amount, Transaction: r.Transaction, TopUp: r.Means == wallet.TopUp,
			})
		}
	}
	return receipts, err
}
