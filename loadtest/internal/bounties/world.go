package bounties

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const (
	requesters, workers, validators = 20, 50, 7
	// The last ownNodes sites are those on which one requester pays its own workers.
	sites, ownNodes = 44, 4
	startingFunds   = 1000 * usdc.Dollar
	stake           = usdc.Dollar
	leaseTime       = 10 * time.Second
)

var stock = strings.Fields("anchor barrel compass dinghy ensign fender grapnel")

// An actor is a wallet with its client.
type actor struct {
	api.Client
	key solana.Key
}

func (a actor) address() string { return a.key.Address().String() }

// A world is the market with everybody who uses it, and what they have seen.
type world struct {
	settings
	market *rig.Rig
	db     *pgxpool.Pool
	policy *policy.Store
	dir    string
	sites  []*httptest.Server

	requesters, workers, validators []actor
	// colluders are one requester, followed by the workers that it owns.
	colluders []actor

	mu       sync.Mutex
	tally    map[string]int
	postings []*posting
	holds    []hold
	// passed holds, by bounty, the workers that were told that their delivery passed.
	passed map[string][]string
	faults []string
}

func (w *world) actors() []actor {
	return slices.Concat(w.requesters, w.workers, w.validators, w.colluders)
}

func (w *world) count(what string) { w.note(func() { w.tally[what]++ }) }

func (w *world) fault(format string, args ...any) {
	w.note(func() { w.faults = append(w.faults, fmt.Sprintf(format, args...)) })
}

func (w *world) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) open(ctx context.Context) (err error) {
	if w.db, err = pgxpool.New(ctx, w.market.DatabaseURL); err != nil {
		return err
	}
	if err := w.shortenPeriods(ctx); err != nil {
		return err
	}
	for range sites {
		w.sites = append(w.sites, httptest.NewServer(http.HandlerFunc(serveStock)))
	}
	w.passed = map[string][]string{}
	for group, size := range map[*[]actor]int{&w.requesters: requesters, &w.workers: workers,
		&w.validators: validators, &w.colluders: 1 + ownNodes} {
		for range size {
			a, err := w.newActor(ctx)
			if err != nil {
				return err
			}
			*group = append(*group, a)
		}
	}
	// The others pay each fee by transfer, until refunds give them a balance.
	for _, a := range w.requesters[:requesters/2] {
		_, failure := a.TopUp(ctx, startingFunds/2)
		err = errors.Join(err, failure)
	}
	for _, a := range w.validators {
		_, failure := a.AsValidator().Stake(ctx, stake)
		err = errors.Join(err, failure)
	}
	return err
}

// shortenPeriods makes the policy's periods short enough for a run. It also raises the minimum payout out of reach, since another
// scenario tests payouts.
func (w *world) shortenPeriods(ctx context.Context) error {
	edit, err := policy.ReadEdit(strings.NewReader(fmt.Sprintf(`
		bounties.lease_seconds = %s
		bounties.silence_seconds = 15
		bounties.verdict_seconds = 10
		bounties.unstake_seconds = 1
		payouts.minimum = 1000`, leaseTime)))
	if err != nil {
		return err
	}
	edit.Actor, edit.Reason, w.policy = "loadtest", "Periods of seconds.", policy.NewStore(w.db, time.Now)
	if _, err := w.policy.Edit(ctx, edit); err != nil {
		return err
	}
	return pause.For(ctx, policy.Lag)
}

func (w *world) newActor(ctx context.Context) (actor, error) {
	key := solana.NewKey()
	chain, err := solana.NewChain(w.market.Chain.URL, solana.Devnet)
	if err := errors.Join(err, w.market.Chain.Fund(ctx, key.Address(), int64(startingFunds))); err != nil {
		return actor{}, err
	}
	opened, err := wallet.Open(ctx, wallet.Config{
		Dir: filepath.Join(w.dir, "wallets", key.Address().String()), Signer: wallet.Key(key), Network: wallet.Solana(chain),
		Caps: wallet.Caps{PerCall: startingFunds, Daily: 10 * startingFunds}, Transport: &http.Transport{MaxIdleConnsPerHost: 16},
	})
	return actor{api.Client{URL: w.market.URL, Wallet: opened}, key}, err
}

func (w *world) close() {
	for _, a := range w.actors() {
		_ = a.Wallet.Close()
	}
	for _, site := range w.sites {
		site.Close()
	}
	if w.db != nil {
		w.db.Close()
	}
}

// shelfOf is what a requester expects of an answer.
func shelfOf(name string) string { return fmt.Sprint("shelf ", slices.Index(stock, name)) }

func serveStock(out http.ResponseWriter, r *http.Request) {
	type item struct {
		Name  string `json:"name"`
		Shelf string `json:"shelf"`
	}
	found := []item{}
	for name := range strings.SplitSeq(r.URL.Query().Get("q"), ",") {
		if slices.Contains(stock, name) {
			found = append(found, item{name, shelfOf(name)})
		}
	}
	out.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(out).Encode(found)
}

// solution writes the skill that a worker would learn in a browser. A hard-coded one requests the inputs that the
// bounty shows, and picks among their answers.
func solution(b api.Bounty, hardCoded bool) (api.Delivery, error) {
	query, from := "${input.word}", skill.Selector{In: skill.JSON, Rows: "/*"}
	if hardCoded {
		var visible []string
		for _, example := range b.Examples {
			visible = append(visible, example["word"])
		}
		from.Where, query = []skill.Match{{Path: "/name", Is: skill.Equals, Value: query}}, strings.Join(visible, ",")
	}
	s := &skill.Skill{
		Format: skill.Format, Name: "find-stock", Description: "Find stock by name", Site: b.Site,
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{
			{Method: http.MethodGet, Origin: b.URL, Path: "/stock", Query: []skill.Pair{{Name: "q", Value: query}}},
		},
		Outcome: skill.Outcome{As: skill.AsData, From: from, Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}}},
	}
	s.ID = identity.Derive(s)
	source, err := s.Marshal()
	return api.Delivery{YAML: string(source)}, err
}

// persist repeats a call until the market answers it, with a result or a refusal.
func persist[T any](ctx context.Context, ask func() (T, error)) (T, error) {
	for {
		answer, err := ask()
		problem, answered := errors.AsType[*api.Problem](err)
		if err == nil || answered && problem.Status < http.StatusInternalServerError &&
			problem.Status != http.StatusPaymentRequired {
			return answer, err
		}
		if ended := pause.For(ctx, 300*time.Millisecond); ended != nil {
			return answer, errors.Join(ended, err)
		}
	}
}
