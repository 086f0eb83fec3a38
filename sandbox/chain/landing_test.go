package chain_test

import (
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/binary"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/system"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

func TestFinalizedTrailsConfirmedInEveryView(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	signature := f.send(f.payment(250))
	require.Nil(t, f.status(signature), "an acknowledgement is no landing")

	f.advance(chain.FinalityBlocks)
	require.Equal(t, f.height(confirmed)-chain.FinalityBlocks, f.height(finalized))
	require.Equal(t, 250, f.received(confirmed))
	require.Zero(t, f.received(finalized))
	require.Zero(t, f.received(""), "the default commitment is finalized")
	require.Equal(t, rpc.ConfirmationStatusConfirmed, f.status(signature).ConfirmationStatus)
	require.EqualValues(t, chain.FinalityBlocks-1, *f.status(signature).Confirmations)
	_, err := f.rpc.GetTransaction(ctx, signature, nil)
	require.ErrorIs(t, err, rpc.ErrNotFound)
	listed, err := f.rpc.GetSignaturesForAddress(ctx, chain.TokenAccount(f.payee))
	require.NoError(t, err)
	require.Len(t, listed, 1, "only the account's creation is final")

	f.advance(1)
	require.Equal(t, 250, f.received(finalized))
	require.Equal(t, rpc.ConfirmationStatusFinalized, f.status(signature).ConfirmationStatus)
	require.Nil(t, f.status(signature).Confirmations)
	_, err = f.rpc.GetTransaction(ctx, signature, nil)
	require.NoError(t, err)
	listed, err = f.rpc.GetSignaturesForAddress(ctx, chain.TokenAccount(f.payee))
	require.NoError(t, err)
	require.Equal(t, signature, listed[0].Signature)
}

func TestPreflightSeesOnlyWhatIsFinalUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	old := f.blockhash()
	f.advance(chain.FinalityBlocks)
	require.NoError(t, f.Fund(ctx, address(f.payer.PublicKey()), funds))

	_, err := f.rpc.SendTransaction(ctx, f.payment(1))
	requireRPCError(t, err, -32002, "Blockhash not found")
	tx := f.sign(old, f.transfer(2*funds))
	_, err = f.rpc.SendTransaction(ctx, tx)
	refusal := requireRPCError(t, err, -32002, "Error processing Instruction 0: custom program error: 0x1")
	require.Contains(t, refusal, `"err":{"InstructionError":[0,{"Custom":1}]}`)

	f.land(tx)
	require.Equal(t, 2*funds, f.received(confirmed))
}

func TestATransactionLandsUpToItsLastValidHeightAndNoLater(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	latest, err := f.rpc.GetLatestBlockhash(ctx, confirmed)
	require.NoError(t, err)
	require.Equal(t, f.height(confirmed)+chain.BlockhashLifetimeBlocks, latest.Value.LastValidBlockHeight)
	inTime, tooLate := f.payment(1), f.payment(2)
	valid := func(commitment rpc.CommitmentType) bool {
		result, err := f.rpc.IsBlockhashValid(ctx, latest.Value.Blockhash, commitment)
		require.NoError(t, err)
		return result.Value
	}

	require.NoError(t, f.Hold(ctx))
	f.send(inTime)
	f.advance(chain.BlockhashLifetimeBlocks - 1)
	require.Nil(t, f.status(inTime.Signatures[0]))
	require.NoError(t, f.Release(ctx))
	f.advance(1)
	require.NotNil(t, f.status(inTime.Signatures[0]))
	require.True(t, valid(confirmed))

	requireRPCError(t, f.trySend(tooLate), -32002, "Blockhash not found")
	f.sendUnchecked(tooLate)
	f.advance(1)
	require.False(t, valid(confirmed))
	require.True(t, valid(finalized))
	require.Equal(t, 1, f.received(confirmed))
}

func TestAHeldTransactionExpires(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	require.NoError(t, f.Hold(t.Context()))
	signature := f.send(f.payment(1))
	require.NoError(t, f.Fund(t.Context(), address(f.payee), 7), "the faucet is not held")
	f.advance(chain.BlockhashLifetimeBlocks - 1)
	require.NoError(t, f.Release(t.Context()))
	f.advance(10)
	require.Nil(t, f.status(signature))
	require.Equal(t, 7, f.received(confirmed))
}

func TestAMessageLandsOnceHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before, tx := f.lamports(), f.payment(5)
	f.send(tx)
	f.land(tx)
	refusal := requireRPCError(t, f.trySend(tx), -32002, "This transaction has already been processed")
	require.Contains(t, refusal, `"err":"AlreadyProcessed"`)
	f.sendUnchecked(tx)
	f.advance(1)
	require.Equal(t, 5, f.received(confirmed))
	require.Equal(t, before-signatureFee, f.lamports())
}

func TestAMessageSignedTwiceOverLandsOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.payment(5)
	second := resigned(t, first, f.payer)
	f.send(first)
	f.land(second)
	require.NotNil(t, f.status(first.Signatures[0]))
	require.Nil(t, f.status(second.Signatures[0]))
	requireRPCError(t, f.trySend(second), -32002, "already been processed")
	require.Equal(t, 5, f.received(confirmed))
}

// resigned gives tx a different but valid signature, which any signer can make by picking another nonce.
func resigned(t *testing.T, tx *solana.Transaction, key solana.PrivateKey) *solana.Transaction {
	t.Helper()
	message, err := tx.Message.MarshalBinary()
	require.NoError(t, err)
	littleEndian := func(b []byte) *big.Int {
		slices.Reverse(b)
		return new(big.Int).SetBytes(b)
	}
	scalarOf := func(key solana.PrivateKey) *big.Int {
		digest := sha512.Sum512(ed25519.PrivateKey(key).Seed())
		digest[0], digest[31] = digest[0]&248, digest[31]&63|64
		return littleEndian(digest[:32])
	}
	// RFC 8032's S = r + k·a, with a fresh key pair as the nonce r and its point R.
	nonce := solana.NewWallet().PrivateKey
	k := sha512.Sum512(slices.Concat(nonce.PublicKey().Bytes(), key.PublicKey().Bytes(), message))
	order, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	s := littleEndian(k[:])
	s.Mul(s, scalarOf(key)).Add(s, scalarOf(nonce)).Mod(s, order)
	encoded := s.FillBytes(make([]byte, 32))
	slices.Reverse(encoded)
	signature := solana.SignatureFromBytes(slices.Concat(nonce.PublicKey().Bytes(), encoded))
	return &solana.Transaction{Message: tx.Message, Signatures: []solana.Signature{signature}}
}

func TestATransactionThatFailsOnLandingIsRecordedAndCostsItsFee(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before := f.lamports()
	first, second := f.send(f.payment(funds, "first")), f.send(f.payment(funds, "second"))
	f.advance(1)

	require.Nil(t, f.status(first).Err)
	const overdrawn = `{"InstructionError":[0,{"Custom":1}]}`
	require.JSONEq(t, overdrawn, jsonOf(t, f.status(second).Err))
	meta := f.transaction(second).Meta
	require.JSONEq(t, overdrawn, jsonOf(t, meta.Err))
	require.EqualValues(t, signatureFee, meta.Fee)
	require.Len(t, meta.PreTokenBalances, 2)
	require.Equal(t, meta.PreTokenBalances, meta.PostTokenBalances)
	require.Equal(t, before-2*signatureFee, f.lamports())

	listed := f.history(rpc.GetSignaturesForAddressOpts{})[0]
	require.Equal(t, "[6] second", *listed.Memo, "a failed transaction is listed, memo and all")
	require.JSONEq(t, overdrawn, jsonOf(t, listed.Err))
}

func TestAFailureOutsideAnyProgramAlsoCostsItsFee(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	cramped := solana.TransactionConfig{}.WithComputeUnitLimit(20_000).WithLoadedAccountsDataSizeLimit(100)
	dust := system.NewTransferInstruction(1, f.payer.PublicKey(), f.payee).Build()
	for want, tx := range map[string]*solana.Transaction{
		`"MaxLoadedAccountsDataSizeExceeded"`: f.sign(f.blockhash(), f.transfer(1),
			solana.TransactionV1Config(cramped)),
		`"InvalidProgramForExecution"`: f.sign(f.blockhash(),
			[]solana.Instruction{solana.NewInstruction(chain.Mint, nil, nil)}),
		`{"InsufficientFundsForRent":{"account_index":1}}`: f.sign(f.blockhash(), []solana.Instruction{dust}),
	} {
		before := f.lamports()
		signature := f.sendUnchecked(tx)
		f.advance(1)
		require.NotNil(t, f.status(signature), want)
		require.JSONEq(t, want, jsonOf(t, f.status(signature).Err))
		require.Equal(t, before-signatureFee, f.lamports())
	}
}

func TestWhatIsForgedOrCannotPayItsFeeNeverLands(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	forged := f.payment(1)
	forged.Signatures[0][0]++
	requireRPCError(t, f.trySend(forged), -32003, "signature verification failure")
	simulation, err := f.rpc.SimulateTransactionWithOpts(ctx, forged, &rpc.SimulateTransactionOpts{Commitment: confirmed})
	require.NoError(t, err)
	require.Nil(t, simulation.Value.Err, "a simulation checks signatures only if asked")
	_, err = f.rpc.SimulateTransactionWithOpts(ctx, forged, &rpc.SimulateTransactionOpts{Commitment: confirmed, SigVerify: true})
	requireRPCError(t, err, -32003, "signature verification failure")

	f.payer = solana.NewWallet().PrivateKey
	require.NoError(t, f.Fund(ctx, address(f.payer.PublicKey()), funds))
	penniless := f.payment(1)
	requireRPCError(t, f.trySend(penniless), -32002, "no record of a prior credit")

	f.sendUnchecked(forged)
	f.sendUnchecked(penniless)
	f.advance(1)
	require.Nil(t, f.status(forged.Signatures[0]))
	require.Nil(t, f.status(penniless.Signatures[0]))
	require.Zero(t, f.received(confirmed))
}

func TestASimulationShowsAccountsAndChangesNone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	simulation, err := f.rpc.SimulateTransactionWithOpts(t.Context(), f.sign(solana.Hash{1}, f.transfer(9)),
		&rpc.SimulateTransactionOpts{
			ReplaceRecentBlockhash: true,
			Accounts: &rpc.SimulateTransactionAccountsOpts{
				Encoding: solana.EncodingBase64, Addresses: []solana.PublicKey{chain.TokenAccount(f.payee)},
			},
		})
	require.NoError(t, err)
	require.Nil(t, simulation.Value.Err)
	require.Positive(t, *simulation.Value.UnitsConsumed)
	require.EqualValues(t, 9, binary.LittleEndian.Uint64(simulation.Value.Accounts[0].Data.GetBinary()[64:]))
	require.Equal(t, f.height(finalized)+chain.BlockhashLifetimeBlocks, simulation.Value.ReplacementBlockhash.LastValidBlockHeight)
	f.advance(1)
	require.Zero(t, f.received(confirmed))
}

func TestAFrozenAccountReceivesNothingUntilItIsThawed(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	require.NoError(t, f.Freeze(ctx, address(f.payee)))
	requireRPCError(t, f.trySend(f.payment(1)), -32002, "custom program error: 0x11")
	require.ErrorContains(t, f.Fund(ctx, address(f.payee), 1), "0x11")
	require.NoError(t, f.Thaw(ctx, address(f.payee)))
	f.land(f.payment(1))
	require.Equal(t, 1, f.received(confirmed))
}

func TestBlocksPassATransactionByUntilItsDelayIsOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Stop()
	f.cfg.SlotTime, f.cfg.LandingDelay = 50*time.Millisecond, time.Hour
	f.start()
	signature := f.send(f.payment(1))
	sentAt := f.height(confirmed)
	require.Eventually(t, func() bool { return f.height(confirmed) >= sentAt+3 }, time.Minute, 10*time.Millisecond)
	require.Nil(t, f.status(signature))
	f.advance(1)
	require.NotNil(t, f.status(signature))
}
