package gate_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/dev/example"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A seller charges a cent for a report, and a wallet answers its 402.
func Example() {
	t := new(example.T)
	defer t.End()
	world := testmarket.New(t) // A chain with test money.
	owner, buyer := world.Buyer(usdc.Dollar), world.Buyer(usdc.Dollar)
	ctx, mux := context.Background(), http.NewServeMux()
	shop := httptest.NewServer(mux)
	defer shop.Close()

	// A seller may keep its keys in solana-go's types.
	payTo := sol.MustPublicKeyFromBase58(owner.Address.String())
	feePayer := sol.PrivateKey(world.FeePayer)

	seller, err := gate.New(ctx, gate.Config{
		PublicURL: shop.URL, PayTo: payTo, Store: &memory{payments: map[string]gate.Payment{}},
		QuoteKeys: [][]byte{[]byte(rand.Text() + rand.Text())},
		Chain:     world.Chain, Facilitator: solana.NewFacilitator(world.Chain, feePayer),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	mux.Handle("GET /report", seller.Charge(gate.Fixed(usdc.Cent,
		"One report"))(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		purchase, _ := gate.PurchaseFrom(r.Context())
		fmt.Fprint(w, "A report for ", purchase.Amount)
	})))

	answer, err := buyer.Wallet.Do(ctx, wallet.Request{Method: http.MethodGet, URL: shop.URL + "/report", Means: wallet.Transfer})
	fmt.Println(string(answer.Body), err)
	fmt.Println("The owner has", world.OnChain(owner.Address))
	// Output:
	// A report for $0.01 <nil>
	// The owner has $1.01
}

// memory shows what a Store must do. A real one is durable, or a restart would lose what was paid.
type memory struct {
	sync.Mutex
	payments map[string]gate.Payment
}

func (m *memory) Claim(_ context.Context, p gate.Payment) error {
	m.Lock()
	defer m.Unlock()
	unsettled := 0
	for _, other := range m.payments {
		if other.ID == p.ID || other.MessageHash == p.MessageHash {
			return gate.ErrAlreadyClaimed
		}
		if other.Payer == p.Payer && other.State == gate.Claimed {
			unsettled++
		}
	}
	if unsettled >= gate.MaxUnsettled {
		return gate.ErrBusy
	}
	m.payments[p.ID] = p
	return nil
}

func (m *memory) Payment(_ context.Context, id string) (gate.Payment, error) {
	m.Lock()
	defer m.Unlock()
	if p, known := m.payments[id]; known {
		return p, nil
	}
	return gate.Payment{}, gate.ErrNotFound
}

func (m *memory) Unsettled(context.Context) ([]gate.Payment, error) {
	m.Lock()
	defer m.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(m.payments)),
		func(p gate.Payment) bool { return p.State != gate.Claimed }), nil
}

func (m *memory) Settle(_ context.Context, p gate.Payment, landed solana.Transaction) error {
	p.State, p.Signature = gate.Settled, landed.Signature
	if m.endClaim(p) == gate.Failed {
		return errors.New("it was given up as failed")
	}
	return nil
}

func (m *memory) Fail(_ context.Context, p gate.Payment, reason gate.Reason) error {
	p.State, p.Failure = gate.Failed, reason
	m.endClaim(p)
	return nil
}

func (m *memory) endClaim(p gate.Payment) gate.State {
	m.Lock()
	defer m.Unlock()
	if m.payments[p.ID].State == gate.Claimed {
		m.payments[p.ID] = p
	}
	return m.payments[p.ID].State
}

func (m *memory) Deliver(ctx context.Context, p gate.Payment, handle func(context.Context) gate.Answer) (gate.Answer, error) {
	m.Lock()
	defer m.Unlock()
	if m.payments[p.ID].State != gate.Settled {
		return gate.Answer{}, gate.ErrBusy
	}
	answer := handle(ctx)
	if answer.Succeeded() {
		p.State, p.Answer = gate.Closed, &answer
		m.payments[p.ID] = p
	}
	return answer, nil
}
