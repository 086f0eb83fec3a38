package chain_test

import (
	"encoding/json"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
	x402chain "github.com/wayfare-market/wayfare/x402/chain"
)

const (
	funds        = 1_000_000
	signatureFee = 5000
	confirmed    = rpc.CommitmentConfirmed
	finalized    = rpc.CommitmentFinalized
)

// fixture is a chain that moves only when told to, with a payer who holds
// finalized SOL and USDC, and a payee with an empty token account.
type fixture struct {
	*chain.Chain
	t     testing.TB
	cfg   chain.Config
	rpc   *rpc.Client
	payer solana.PrivateKey
	payee solana.PublicKey
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{
		t:     t,
		cfg:   chain.Config{Dir: t.TempDir(), SlotTime: time.Hour},
		payer: solana.NewWallet().PrivateKey,
		payee: solana.NewWallet().PublicKey(),
	}
	f.start()
	require.NoError(t, f.Airdrop(t.Context(), address(f.payer.PublicKey()), 10*solana.LAMPORTS_PER_SOL))
	require.NoError(t, f.Fund(t.Context(), address(f.payer.PublicKey()), funds))
	require.NoError(t, f.Fund(t.Context(), address(f.payee), 0))
	f.advance(chain.FinalityBlocks)
	return f
}

func (f *fixture) start() {
	f.t.Helper()
	c, err := chain.Start(f.t.Context(), f.cfg)
	require.NoError(f.t, err)
	f.t.Cleanup(c.Stop)
	f.Chain, f.rpc = c, rpc.New(c.URL)
}

func (f *fixture) advance(blocks int) {
	f.t.Helper()
	require.NoError(f.t, f.Advance(f.t.Context(), blocks))
}

func (f *fixture) blockhash() solana.Hash {
	f.t.Helper()
	latest, err := f.rpc.GetLatestBlockhash(f.t.Context(), confirmed)
	require.NoError(f.t, err)
	return latest.Value.Blockhash
}

func (f *fixture) sign(
	blockhash solana.Hash, instructions []solana.Instruction, options ...solana.TransactionOption,
) *solana.Transaction {
	f.t.Helper()
	tx, err := solana.NewTransaction(instructions, blockhash, append(options, solana.TransactionPayer(f.payer.PublicKey()))...)
	require.NoError(f.t, err)
	_, err = tx.Sign(func(solana.PublicKey) *solana.PrivateKey { return &f.payer })
	require.NoError(f.t, err)
	return tx
}

func (f *fixture) transfer(amount uint64, memos ...string) []solana.Instruction {
	owner := f.payer.PublicKey()
	instructions := []solana.Instruction{
		token.NewTransferCheckedInstruction(amount, 6, chain.TokenAccount(owner), chain.Mint,
			chain.TokenAccount(f.payee), owner, nil).Build(),
	}
	for _, memo := range memos {
		instructions = append(instructions, solana.NewInstruction(solana.MemoProgramID, nil, []byte(memo)))
	}
	return instructions
}

func (f *fixture) payment(amount uint64, memos ...string) *solana.Transaction {
	f.t.Helper()
	return f.sign(f.blockhash(), f.transfer(amount, memos...))
}

func (f *fixture) trySend(tx *solana.Transaction) error {
	_, err := f.rpc.SendTransactionWithOpts(f.t.Context(), tx, rpc.TransactionOpts{PreflightCommitment: confirmed})
	return err
}

func (f *fixture) send(tx *solana.Transaction) solana.Signature {
	f.t.Helper()
	require.NoError(f.t, f.trySend(tx))
	return tx.Signatures[0]
}

func (f *fixture) sendUnchecked(tx *solana.Transaction) solana.Signature {
	f.t.Helper()
	signature, err := f.rpc.SendTransactionWithOpts(f.t.Context(), tx, rpc.TransactionOpts{SkipPreflight: true})
	require.NoError(f.t, err)
	require.Equal(f.t, tx.Signatures[0], signature)
	return signature
}

func (f *fixture) land(tx *solana.Transaction) solana.Signature {
	f.t.Helper()
	signature := f.send(tx)
	f.advance(1)
	return signature
}

// status is nil for a transaction that has not landed.
func (f *fixture) status(signature solana.Signature) *rpc.SignatureStatusesResult {
	f.t.Helper()
	statuses, err := f.rpc.GetSignatureStatuses(f.t.Context(), true, signature)
	require.NoError(f.t, err)
	return statuses.Value[0]
}

func (f *fixture) transaction(signature solana.Signature) *rpc.GetTransactionResult {
	f.t.Helper()
	result, err := f.rpc.GetTransaction(f.t.Context(), signature, &rpc.GetTransactionOpts{
		Encoding: solana.EncodingBase64, Commitment: confirmed, MaxSupportedTransactionVersion: new(uint64(1)),
	})
	require.NoError(f.t, err)
	return result
}

func (f *fixture) height(commitment rpc.CommitmentType) uint64 {
	f.t.Helper()
	height, err := f.rpc.GetBlockHeight(f.t.Context(), commitment)
	require.NoError(f.t, err)
	return height
}

func (f *fixture) lamports() uint64 {
	f.t.Helper()
	balance, err := f.rpc.GetBalance(f.t.Context(), f.payer.PublicKey(), confirmed)
	require.NoError(f.t, err)
	return balance.Value
}

func (f *fixture) received(commitment rpc.CommitmentType) int {
	f.t.Helper()
	return usdcOf(f.t, f.rpc, f.payee, commitment)
}

func usdcOf(t testing.TB, client *rpc.Client, owner solana.PublicKey, commitment rpc.CommitmentType) int {
	t.Helper()
	balance, err := client.GetTokenAccountBalance(t.Context(), chain.TokenAccount(owner), commitment)
	require.NoError(t, err)
	amount, err := strconv.Atoi(balance.Value.Amount)
	require.NoError(t, err)
	return amount
}

// requireRPCError returns the data that came with the error, as JSON.
func requireRPCError(t testing.TB, err error, code int, message string) string {
	t.Helper()
	refusal, ok := errors.AsType[*jsonrpc.RPCError](err)
	require.True(t, ok, "want an RPC error, got %v", err)
	require.Equal(t, code, refusal.Code, refusal.Message)
	require.Contains(t, refusal.Message, message)
	return jsonOf(t, refusal.Data)
}

func jsonOf(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func address(key solana.PublicKey) x402chain.Address { return x402chain.SolanaAddress(key) }
