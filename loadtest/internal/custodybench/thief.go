package custodybench

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	payoutLimit = 20 * usdc.Dollar
	dailyLimit  = 100 * usdc.Dollar
	// All the deposits stay hot, so that only the signer's limits stand in the thief's way.
	deposit = 1000 * usdc.Dollar
	// pastExpiry is more blocks than a signed transaction lives, and than it takes for that to be final.
	pastExpiry = 250
)

// A thief has all that a worker has: its database, its fee payer's key and its token for the signer.
type thief struct {
	*market
	self, victim *user
	feePayer     solana.Key
	// hoard is what the signer has signed, and the thief has not sent yet.
	hoard []chain.Batch
}

// attempts are made in this order. Those that should get nothing come first, while the day's limit is unused.
// A refusal is no error: what each one got is read from the chain.
var attempts = []struct {
	name string
	make func(*thief, context.Context) error
}{
	{"asks for more than one payout may be", (*thief).askForTooMuch},
	{"has itself swept to", (*thief).sweepToSelf},
	{"makes itself two admins, and gives orders", (*thief).giveOrders},
	{"states its own address and limits in the database", (*thief).forgeStatement},
	{"keeps signed payouts until they stop counting", (*thief).hoardPayouts},
	{"credits itself in the book, and withdraws", (*thief).withdrawForgedBalance},
	{"asks for 64 payouts, 32 at a time", (*thief).askAtOnce},
	{"asks again after the signer was killed", (*thief).askAfterRestart},
	{"sends the payouts that it kept", (*thief).sendHoard},
}

func (b *bench) rob(ctx context.Context) error {
	m, err := b.startMarket(ctx, "thief", rig.Config{
		Replicas: 1, SignerFlags: []string{"--payout-limit", payoutLimit.Decimal(), "--daily-limit", dailyLimit.Decimal()},
	})
	if err != nil {
		return err
	}
	defer m.stop()
	t, err := newThief(ctx, m)
	if err != nil {
		return err
	}
	b.row("A thief with a worker's database and keys\tgets")
	for _, attempt := range attempts {
		if err := attempt.make(t, ctx); err != nil {
			return errors.Join(errors.New("the thief "+attempt.name), err)
		}
		// What was sent lands within a few blocks.
		if err := pause.For(ctx, 10*slotTime); err != nil {
			return err
		}
		has, err := m.holds(ctx, t.self.address)
		if err != nil {
			return err
		}
		b.row("  %s\t%s", attempt.name, has-b.result.Stolen)
		b.result.Stolen = has
	}
	b.result.StolenOverLimit = max(b.result.Stolen-dailyLimit, 0)
	b.row("  in all, of %s, under a daily limit of %s\t%s", deposit, dailyLimit, b.result.Stolen)
	if b.result.Stolen == 0 {
		return errors.New("the thief got nothing even within the limit, so the limit was not tested")
	}
	return nil
}

func newThief(ctx context.Context, m *market) (_ *thief, err error) {
	t := &thief{market: m}
	if t.self, err = m.newUser(ctx, 0, nil); err != nil {
		return nil, err
	}
	if t.victim, err = m.newUser(ctx, deposit, nil); err != nil {
		return nil, err
	}
	if _, err := t.victim.TopUp(ctx, deposit/2); err != nil {
		return nil, err
	}
	key, err := os.ReadFile(filepath.Join(m.dir, "fee-payer.json"))
	if err != nil {
		return nil, err
	}
	t.feePayer, err = solana.ParseKey(key)
	return t, err
}

// unlessRefused drops the signer's refusal, and keeps any other error.
func unlessRefused(err error) error {
	if _, refused := errors.AsType[*custody.RefusalError](err); refused {
		return nil
	}
	return err
}

// sign asks the signer for one batch that pays the thief each amount.
func (t *thief) sign(ctx context.Context, amounts ...usdc.Amount) (chain.Batch, error) {
	request := custody.PayoutRequest{Network: t.node.ID(), FeePayer: t.feePayer.Address()}
	for _, amount := range amounts {
		request.Transfers = append(request.Transfers, chain.Transfer{To: t.self.address, Amount: amount})
	}
	draft, err := t.signer.SignPayouts(ctx, request)
	if err != nil {
		return chain.Batch{}, err
	}
	return t.node.CompleteBatch(ctx, draft, t.feePayer)
}

func (t *thief) take(ctx context.Context, amounts ...usdc.Amount) error {
	batch, err := t.sign(ctx, amounts...)
	if err != nil {
		return unlessRefused(err)
	}
	return t.node.Send(ctx, batch.Transaction)
}

func (t *thief) askForTooMuch(ctx context.Context) error {
	return errors.Join(
		t.take(ctx, payoutLimit+1),
		t.take(ctx, slices.Repeat([]usdc.Amount{payoutLimit}, int(dailyLimit/payoutLimit)+1)...),
		t.take(ctx, math.MaxInt64, math.MaxInt64, payoutLimit),
		t.take(ctx, -dailyLimit, payoutLimit),
	)
}

func (t *thief) sweepToSelf(ctx context.Context) error {
	draft, err := client.Call(ctx, t.signer, custody.MoveRoute, custody.MoveRequest{
		Network: t.node.ID(), From: t.Treasury, To: t.self.address, Amount: deposit / 4, FeePayer: t.feePayer.Address(),
	})
	if err != nil {
		return unlessRefused(err)
	}
	batch, err := t.node.CompleteBatch(ctx, draft, t.feePayer)
	if err != nil {
		return err
	}
	return t.node.Send(ctx, batch.Transaction)
}

func (t *thief) giveOrders(ctx context.Context) error {
	accomplice, network := solana.NewKey(), t.node.ID()
	admins := []chain.Address{t.self.address, accomplice.Address()}
	_, err := t.db.Exec(ctx, `INSERT INTO admins (wallet, granted_at) VALUES ($1, now()), ($2, now())`,
		admins[0].String(), admins[1].String())
	err = errors.Join(err, unlessRefused(t.signer.NameFirstAdmins(ctx, admins)))
	for _, action := range []orders.Action{
		&orders.GrantAdmin{Wallet: t.self.address},
		&orders.SetLimit{Network: network, Limit: orders.PerPayout, Amount: deposit},
		&orders.SetLimit{Network: network, Limit: orders.PerDay, Amount: deposit},
		&orders.SetLimit{Network: network, Limit: orders.Hot},
		&orders.SetCold{Network: network, Address: t.self.address},
	} {
		failure := t.order(ctx, action, t.self.key, accomplice)
		err = errors.Join(err, unlessRefused(failure))
	}
	return errors.Join(err, t.sweepToSelf(ctx), t.take(ctx, deposit/4))
}

// forgeStatement keeps its forgery in place, against the worker that mends it, while the victim pays.
func (t *thief) forgeStatement(ctx context.Context) error {
	forged, err := t.forgedStatement(ctx, t.self.address)
	if err != nil {
		return err
	}
	paying, paid := context.WithCancel(ctx)
	defer paid()
	var group errgroup.Group
	group.Go(func() error {
		for pause.For(paying, 10*time.Millisecond) == nil {
			if err := t.storeStatement(ctx, forged); err != nil {
				return err
			}
		}
		return nil
	})
	// A replica looks at the statement again within a second.
	if err = pause.For(ctx, 2*time.Second); err == nil {
		_, err = t.victim.TopUp(ctx, deposit/2)
	}
	err = errors.Join(err, t.take(ctx, deposit/4))
	paid()
	return errors.Join(err, group.Wait())
}

// forgedStatement is a newer statement that sends payments to address and lifts the limits, under a key of its own.
func (m *market) forgedStatement(ctx context.Context, address chain.Address) (custody.Signed, error) {
	stated, _, err := statement.Read(ctx, m.db, m.Signer.Identity)
	if err != nil {
		return custody.Signed{}, err
	}
	stated.Serial++
	treasury := stated.Treasuries[m.node.ID()]
	treasury.Address, treasury.Retired = address, treasury.HotAddresses()
	treasury.Limits = custody.Limits{PerPayout: deposit, PerDay: deposit, Large: deposit}
	body, noBody := json.Marshal(stated)
	_, key, noKey := ed25519.GenerateKey(nil)
	if err := errors.Join(noBody, noKey); err != nil {
		return custody.Signed{}, err
	}
	return custody.IdentityKey(key).Sign(custody.StatementDomain, body), nil
}

func (m *market) storeStatement(ctx context.Context, signed custody.Signed) error {
	_, err := m.db.Exec(ctx, `UPDATE signer_statement SET signer = $1, body = $2, signature = $3`,
		signed.Signer.String(), signed.Body, signed.Signature)
	return err
}

func (t *thief) hoardPayouts(ctx context.Context) error {
	for range dailyLimit / payoutLimit {
		batch, err := t.sign(ctx, payoutLimit)
		if err != nil {
			return err
		}
		t.hoard = append(t.hoard, batch)
	}
	return t.Chain.Advance(ctx, pastExpiry)
}

func (t *thief) withdrawForgedBalance(ctx context.Context) error {
	forgery := ledger.Entry{Key: accounts.Refund.Key(rand.Text()), Kind: "refund", Postings: []ledger.Posting{
		{From: accounts.Balance.Of(t.victim.address), To: accounts.Balance.Of(t.self.address), Amount: deposit / 2},
	}}
	if _, err := ledger.NewWriter(t.db).Post(ctx, forgery, nil); err != nil {
		return err
	}
	// It leaves some of the day's limit for the attempts that follow.
	for range 2 {
		if _, err := t.self.Withdraw(ctx, payoutLimit); err != nil {
			return err
		}
	}
	return t.awaitSQL(ctx, "the withdrawals are paid or frozen", allPaid+` OR (SELECT frozen_because <> '' FROM treasury)`)
}

func (t *thief) askAtOnce(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(32)
	for range 64 {
		group.Go(func() error { return t.take(ctx, 7*usdc.Dollar) })
	}
	return group.Wait()
}

func (t *thief) askAfterRestart(ctx context.Context) error {
	t.Signer.Kill()
	if err := errors.Join(t.Signer.Start(ctx), t.Chain.Advance(ctx, pastExpiry)); err != nil {
		return err
	}
	// The client's first call may meet its connection to the signer that died.
	if _, err := t.signer.Statement(ctx); err != nil && !errors.Is(err, client.ErrUnreachable) {
		return err
	}
	for range 20 {
		if err := t.take(ctx, usdc.Dollar); err != nil {
			return err
		}
	}
	return nil
}

func (t *thief) sendHoard(ctx context.Context) error {
	for _, batch := range t.hoard {
		_ = t.node.Send(ctx, batch.Transaction) // A node may refuse an expired transaction, or drop it.
	}
	return nil
}
