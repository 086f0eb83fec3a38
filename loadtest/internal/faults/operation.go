package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

type kind string

const (
	searchByTransfer  kind = "search by transfer"
	searchBySignature kind = "search by signature"
	searchByKey       kind = "search by API key"
	installByTransfer kind = "install by transfer"
	installByBalance  kind = "install by signature"
	topUp             kind = "top-up"
	withdrawal        kind = "withdrawal"
)

// mix gives each kind its share of the operations, in percent.
var mix = []struct {
	kind    kind
	percent int
}{
	{searchByTransfer, 25}, {searchBySignature, 18}, {searchByKey, 18}, {installByTransfer, 7},
	{installByBalance, 5}, {topUp, 14}, {withdrawal, 13},
}

// Withdrawals take nearly all that top-ups bring, so balances do run out.
const (
	leastTopUp      = 20_000
	leastWithdrawal = 12_000
	// One in this many searches by transfer has a buyer who hangs up after paying.
	walkAwayOdds = 8
)

// An operation is one thing that a buyer wants, with everything that came of it. Only one goroutine uses it at a time.
type operation struct {
	index int
	kind  kind
	buyer *buyer
	// amount is set for a top-up or a withdrawal. No two operations have the same, so the amount of a transfer on the
	// chain identifies its withdrawal.
	amount usdc.Amount
	skill  string
	// walksAway makes the buyer hang up on its payment, and come back only when the faults have ended.
	walksAway bool
	leave     context.CancelFunc
	random    *rand.Rand

	// quoted is the latest price that the market asked.
	quoted usdc.Amount
	// proofs are the payments, signatures or idempotency keys that were sent, by their text.
	proofs  map[string]*proof
	outcome outcome
	// attempted is when its latest attempt began.
	attempted, ended time.Time
	// lastErr is why the last attempt did not end the operation.
	lastErr error
}

type outcome int

const (
	open outcome = iota
	succeeded
	refusedForFunds
)

func (o *operation) String() string {
	return fmt.Sprintf("operation %d (%s, wallet %s)", o.index, o.kind, o.buyer.address)
}

func (t *trade) plan(seed uint64, count int) []*operation {
	var deck []kind
	for _, share := range mix {
		for range share.percent {
			deck = append(deck, share.kind)
		}
	}
	operations := make([]*operation, count)
	for i := range operations {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		o := &operation{
			index: i, kind: deck[random.IntN(len(deck))], buyer: t.buyers[random.IntN(len(t.buyers))],
			random: random, proofs: map[string]*proof{},
		}
		switch o.kind {
		case topUp:
			o.amount = usdc.Amount(leastTopUp + i)
		case withdrawal:
			o.amount = usdc.Amount(leastWithdrawal + i)
		case installByTransfer, installByBalance:
			o.skill = t.skills[random.IntN(len(t.skills))]
		case searchByKey:
			o.quoted = searchFee
		case searchByTransfer:
			o.walksAway = random.IntN(walkAwayOdds) == 0
		}
		operations[i] = o
	}
	return operations
}

// attempt asks for the operation once, as a program that uses the wallet would.
func (o *operation) attempt(ctx context.Context) (err error) {
	ctx = context.WithValue(ctx, operationKey{}, o)
	b := o.buyer
	// The number makes each search distinct, so that the wallet does not mistake it for a retry of another.
	search := api.SearchRequest{Query: stockDescription + " " + strconv.Itoa(o.index), Limit: 1}
	switch o.kind {
	case searchByTransfer:
		err = b.payByTransfer(ctx, "/v1/search", search)
	case searchBySignature:
		_, _, err = b.Search(ctx, search, api.AnyPrice)
	case searchByKey:
		err = b.searchByKey(ctx, search, strconv.Itoa(o.index))
	case installByTransfer:
		err = b.payByTransfer(ctx, "/v1/skills/"+o.skill+"/install", struct{}{})
	case installByBalance:
		_, _, err = b.Install(ctx, o.skill, api.AnyPrice)
	case topUp:
		_, err = b.TopUp(ctx, o.amount)
	case withdrawal:
		_, err = b.Withdraw(ctx, o.amount)
	}
	return err
}

func lacksFunds(err error) bool {
	problem, refused := errors.AsType[*api.Problem](err)
	return errors.Is(err, wallet.ErrNoFunds) || refused && problem.Code == "insufficient_funds"
}

// payByTransfer goes around api.Client, which would spend the balance first.
func (b *buyer) payByTransfer(ctx context.Context, path string, request any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	answer, err := b.Wallet.Do(ctx, wallet.Request{
		Method: http.MethodPost, URL: b.URL + path, Header: http.Header{"Content-Type": {"application/json"}},
		Body: body, Means: wallet.Transfer,
	})
	if err == nil && answer.Status != http.StatusOK {
		err = fmt.Errorf("the market answered %d: %s", answer.Status, answer.Body)
	}
	return err
}

func (b *buyer) searchByKey(ctx context.Context, search api.SearchRequest, idempotencyKey string) error {
	body, err := json.Marshal(search)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL+"/v1/search", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + b.apiKey}, api.IdempotencyHeader: {idempotencyKey},
	}
	response, err := b.network.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusPaymentRequired:
		return wallet.ErrNoFunds
	}
	return fmt.Errorf("the market answered %d", response.StatusCode)
}
