package margins

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	walletCap = 1000 * usdc.Dollar
	// ownLamports pay for the transactions that a user sends without the market.
	ownLamports = solana.LamportsPerSOL / 100
)

// A play is one run of one flow: its wallets, and what they have bought.
type play struct {
	*market
	before balances
	users  []*user
	// sold is the prices that the market has kept for itself. A flow must pay for its gas without them.
	sold usdc.Amount
}

// A user is a wallet that chooses its own priority fee, as any x402 client may.
type user struct {
	api.Client
	wallet.Network
	key solana.Key
	rpc *solana.Chain
	// Its payments offer priorityFee for each of computeUnits.
	computeUnits uint32
	priorityFee  uint64
}

// newUser returns a wallet with an open token account that holds funds.
func (p *play) newUser(ctx context.Context, funds usdc.Amount) (_ *user, err error) {
	u := &user{
		Network: wallet.Solana(p.rpc), key: solana.NewKey(), rpc: p.rpc,
		computeUnits: svm.DefaultComputeUnitLimit, priorityFee: uint64(p.priorityFee),
	}
	address := u.key.Address()
	if err := errors.Join(p.Chain.Fund(ctx, address, int64(funds)), p.Chain.Airdrop(ctx, address, ownLamports)); err != nil {
		return nil, err
	}
	u.URL = p.URL
	if u.Wallet, err = wallet.Open(ctx, wallet.Config{
		Dir: filepath.Join(p.dir, "wallets", address.String()), Signer: wallet.Key(u.key), Network: u,
		Caps: wallet.Caps{PerCall: walletCap, Daily: walletCap},
	}); err != nil {
		return nil, err
	}
	p.users = append(p.users, u)
	return u, nil
}

// newCustomer returns a wallet that has topped up all its funds, so that its token account is empty.
func (p *play) newCustomer(ctx context.Context, funds usdc.Amount) (*user, error) {
	u, err := p.newUser(ctx, funds)
	if err == nil {
		_, err = u.TopUp(ctx, funds)
	}
	return u, err
}

func (p *play) close() {
	for _, u := range p.users {
		_ = u.Wallet.Close()
	}
}

// owed is all that the market tells the play's wallets that it holds for them.
func (p *play) owed(ctx context.Context) (sum usdc.Amount, _ error) {
	for _, u := range p.users {
		a, err := u.Account(ctx)
		if err != nil {
			return 0, err
		}
		sum += a.Balance + a.EarningsDue + a.EarningsHeld + a.Undelivered + a.Escrow + a.Stake
		for _, payout := range a.Payouts {
			if payout.State == api.PayoutDue {
				sum += payout.Amount
			}
		}
	}
	return sum, nil
}

// Transfer implements wallet.Network.
func (u *user) Transfer(
	ctx context.Context, _ wallet.Signer, terms x402.PaymentRequirements,
) (none x402.PaymentPayload, _ error) {
	feePayerAddress, _ := terms.Extra["feePayer"].(string)
	memo, _ := terms.Extra["memo"].(string)
	amount, badAmount := wire.AmountOf(terms)
	version, badVersion := svm.ResolveTransactionVersion(terms.Extra)
	blockhash, _, noBlockhash := u.rpc.Blockhash(ctx)
	var payee, feePayer sol.PublicKey
	if err := errors.Join(badAmount, badVersion, noBlockhash, payee.Set(terms.PayTo), feePayer.Set(feePayerAddress)); err != nil {
		return none, err
	}
	tx, err := svm.BuildClientTransaction(version, feePayer, blockhash,
		[]sol.Instruction{u.transfer(payee, amount), sol.NewInstruction(sol.MemoProgramID, nil, []byte(memo))},
		u.computeUnits, u.priorityFee)
	if err != nil {
		return none, err
	}
	if _, err := tx.PartialSign(u.privateKey); err != nil {
		return none, err
	}
	encoded, err := svm.EncodeTransaction(tx)
	return x402.PaymentPayload{Payload: (&svm.ExactSvmPayload{Transaction: encoded}).ToMap()}, err
}

func (u *user) publicKey() sol.PublicKey { return solana.PublicKey(u.key.Address()) }

func (u *user) privateKey(of sol.PublicKey) *sol.PrivateKey {
	if of != u.publicKey() {
		return nil
	}
	return new(sol.PrivateKey(u.key))
}

func (u *user) transfer(to sol.PublicKey, amount usdc.Amount) sol.Instruction {
	return token.NewTransferCheckedInstruction(uint64(amount), usdc.Decimals,
		sandboxchain.TokenAccount(u.publicKey()), sandboxchain.Mint, sandboxchain.TokenAccount(to), u.publicKey(), nil).Build()
}

// closing closes the user's token account, which must be empty, and gives the user its rent.
func (u *user) closing() sol.Instruction {
	return token.NewCloseAccountInstruction(sandboxchain.TokenAccount(u.publicKey()), u.publicKey(), u.publicKey(), nil).Build()
}

// send sends a transaction whose fee the user pays, and does not wait for it.
func (u *user) send(ctx context.Context, instructions ...sol.Instruction) (chain.TxID, error) {
	blockhash, _, err := u.rpc.Blockhash(ctx)
	if err != nil {
		return "", err
	}
	tx, err := sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(u.publicKey()))
	if err != nil {
		return "", err
	}
	if _, err := tx.Sign(u.privateKey); err != nil {
		return "", err
	}
	raw, err := tx.MarshalBinary()
	if err != nil {
		return "", err
	}
	return chain.TxID(tx.Signatures[0].String()), u.rpc.Send(ctx, raw)
}

// withdrawAll asks for the whole balance.
func (u *user) withdrawAll(ctx context.Context) error {
	account, err := u.Account(ctx)
	if err == nil {
		_, err = u.Withdraw(ctx, account.Balance)
	}
	return err
}

// awaitPayout returns the user's latest payout once it is as wanted.
func (u *user) awaitPayout(ctx context.Context, wanted func(api.Payout) bool) (latest api.Payout, _ error) {
	err := await(ctx, "a payout", func() (bool, error) {
		account, err := u.Account(ctx)
		if err != nil {
			return false, err
		}
		latest = account.Payouts[0]
		return wanted(latest), nil
	})
	return latest, err
}

func ended(p api.Payout) bool { return p.State == api.PayoutPaid || p.State == api.PayoutReturned }

// awaitPaid fails if the user's latest payout is returned.
func (u *user) awaitPaid(ctx context.Context) error {
	payout, err := u.awaitPayout(ctx, ended)
	if err == nil && payout.State != api.PayoutPaid {
		return fmt.Errorf("a payout was returned: %s", payout.Reason)
	}
	return err
}
