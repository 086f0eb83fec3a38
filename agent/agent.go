// Package agent builds the parts that run on the user's machine, and gives each only what it needs.
//
// It is wiring: the work is done in the packages below it, and none of them imports this one. The vault goes to
// six parts, each through an interface of its own: library, login, browser, run, teach and commission.
package agent

import (
	"context"
	"sync"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/explore"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/login"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/agent/sitecheck"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/agent/vault"
)

// An Agent is the parts that work on one home folder. Each is safe for concurrent use.
type Agent struct {
	Home       *home.Home
	Vault      *vault.Vault
	Logins     *login.Service
	Recordings *recordings.Store
	Library    *library.Library
	Savings    *savings.Tally

	Purse     *purse.Purse
	Fees      *purse.Fees
	Markets   *markets.Gateway
	Buyer     *buy.Buyer
	Publisher *publish.Publisher

	Runner    *run.Runner
	Checker   *run.Checker
	Teacher   *teach.Teacher
	Explorer  *explore.Explorer
	Sessions  *teach.Pages
	Resolver  *resolve.Resolver
	Approvals *approval.Store
	Batches   *batch.Runner
	Staging   *sitecheck.Checker

	Requester *commission.Requester
	Worker    *bounty.Worker
	Validator *bounty.Validator
}

// Open returns the agent that lives in dir, and creates the folder if needed.
func Open(dir string) (*Agent, error) {
	a := New(dir)
	if err := a.Prepare(); err != nil {
		return nil, err
	}
	return a, nil
}

// New builds the parts, and touches no file, keyring, wallet or browser. Call Prepare before using them.
func New(dir string) *Agent {
	h := home.New(dir)
	a := &Agent{
		Home: h, Vault: vault.New(h), Library: library.New(h), Savings: savings.New(h), Purse: purse.New(h),
		Sessions: new(teach.Pages),
	}
	a.Recordings, a.Library.Accounts = a.Vault.Recordings(), a.Vault
	a.Logins = login.New(h, a.Library, a.Vault)
	launcher, pacer := browser.New(h, a.Vault), run.NewPacer(h)

	a.Markets = markets.New(h, a.Purse)
	a.Fees = purse.NewFees(h, a.Purse, a.Markets)
	a.Buyer = buy.New(a.Library, a.Markets, a.Savings)
	a.Publisher = publish.New(h, a.Library, a.Markets, pacer)

	a.Runner = run.New(run.Parts{
		Home: h, Library: a.Library, Vault: a.Vault, Browser: launcher,
		Markets: a.Markets, Fees: a.Fees, Pacer: pacer, Savings: a.Savings,
	})
	a.Checker = run.NewChecker(h, a.Library, a.Runner, a.Buyer)
	a.Staging = sitecheck.New(a.Library, a.Runner, a.Buyer)
	a.Teacher = teach.New(teach.Parts{
		Library: a.Library, Recordings: a.Recordings, Browser: launcher, Pages: a.Sessions,
		Logins: a.Vault, Prover: a.Runner, Sharer: a.Publisher,
	})

	a.Explorer = explore.New(h, a.Library, pacer)

	a.Requester = commission.New(h, a.Library, a.Runner, a.Vault)
	a.Worker = bounty.NewWorker(h.Path("workshops"), a.Sessions)
	a.Validator = bounty.NewValidator(a.Purse)

	a.Resolver = resolve.New(resolve.Parts{
		Home: h, Library: a.Library, Runner: a.Runner, Markets: a.Markets, Buyer: a.Buyer, Requester: a.Requester,
		Browser: launcher, Teacher: a.Teacher, Sessions: a.Sessions, Publisher: a.Publisher,
		Savings: a.Savings, Logins: a.Logins,
	})
	a.Approvals = approval.New(h, a.Library, a.Runner, a.Resolver)
	a.Batches = batch.New(h, a.Library, a.Runner, a.Approvals, a.Vault.Keys())
	return a
}

// Prepare creates the home folder if needed, and brings an earlier release's up to date.
func (a *Agent) Prepare() error { return a.Home.Prepare(a.Recordings.EncryptPlain) }

// WorkInBackground is for a program that outlives its runs. Until stop is called, it pays fees and saves
// statistics so that no run waits for those, and checks skills. Call it at most once at a time.
func (a *Agent) WorkInBackground(ctx context.Context, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	saveStatistics := a.Home.Backlog.Hold()
	stopPaying := a.Fees.PayInBackground(ctx, report)
	var checking sync.WaitGroup
	checking.Go(func() { a.Checker.CheckInBackground(ctx, report) })
	return func() {
		cancel()
		stopPaying()
		checking.Wait()
		saveStatistics()
	}
}
