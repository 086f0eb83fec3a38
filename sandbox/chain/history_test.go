package chain_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

// history lists the confirmed transactions of the payee's token account.
func (f *fixture) history(opts rpc.GetSignaturesForAddressOpts) []*rpc.TransactionSignature {
	f.t.Helper()
	opts.Commitment = confirmed
	listed, err := f.rpc.GetSignaturesForAddressWithOpts(f.t.Context(), chain.TokenAccount(f.payee), &opts)
	require.NoError(f.t, err)
	return listed
}

func TestHistoryPagesNewestFirstAcrossAndWithinBlocks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	all := []solana.Signature{f.history(rpc.GetSignaturesForAddressOpts{})[0].Signature}
	for i := range 9 {
		all = append(all, f.send(f.payment(1, fmt.Sprint(i))))
		if i%3 == 2 {
			f.advance(1)
		}
	}
	slices.Reverse(all)
	page := func(before, until solana.Signature, limit int) []solana.Signature {
		signatures := []solana.Signature{}
		for _, listed := range f.history(rpc.GetSignaturesForAddressOpts{Before: before, Until: until, Limit: &limit}) {
			signatures = append(signatures, listed.Signature)
		}
		return signatures
	}
	var none solana.Signature
	require.Equal(t, all, page(none, none, 1000))
	require.Equal(t, all[:4], page(none, none, 4))
	require.Equal(t, all[4:8], page(all[3], none, 4))
	require.Equal(t, all[2:7], page(all[1], all[7], 1000))
	require.Equal(t, all[:2], page(none, all[7], 2), "a limit keeps the newest")
	require.Empty(t, page(all[9], none, 4))
	require.Empty(t, page(all[7], all[1], 4))

	ofOwner, err := f.rpc.GetSignaturesForAddressWithOpts(t.Context(), f.payee,
		&rpc.GetSignaturesForAddressOpts{Commitment: confirmed})
	require.NoError(t, err)
	require.Len(t, ofOwner, 1, "a transfer names the token account, not its owner")
}

func TestMemosAreListedWithTheirLengthsInBytes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.send(f.payment(1))
	f.send(f.payment(1, "café\t\n", "b"))
	f.sendUnchecked(f.payment(1, "\xff\xfe"))
	f.advance(1)
	listed := f.history(rpc.GetSignaturesForAddressOpts{})
	require.Equal(t, "[2] (unparseable)", *listed[0].Memo)
	require.Regexp(t, `^\{"InstructionError":\[1,"\w+"]}$`, jsonOf(t, listed[0].Err))
	require.Equal(t, "[7] café\t\n; [1] b", *listed[1].Memo)
	require.Nil(t, listed[2].Memo)
}

func TestAnOldStatusIsFoundOnlyBySearchingHistory(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	signature := f.land(f.payment(1))
	recent := func() *rpc.SignatureStatusesResult {
		statuses, err := f.rpc.GetSignatureStatuses(t.Context(), false, signature)
		require.NoError(t, err)
		return statuses.Value[0]
	}
	f.advance(chain.FinalityBlocks + 299)
	require.NotNil(t, recent())
	f.advance(1)
	require.Nil(t, recent())
	require.NotNil(t, f.status(signature))
}

func TestEachVersionComesBackAsSentWithItsTokenBalances(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	budget := solana.TransactionConfig{}.WithComputeUnitLimit(20_000).WithLoadedAccountsDataSizeLimit(1 << 20)
	table := f.lookupTable(chain.TokenAccount(f.payee))
	for i, tx := range []*solana.Transaction{
		f.payment(100),
		f.sign(f.blockhash(), f.transfer(100), solana.TransactionAddressTables(table)),
		f.sign(f.blockhash(), f.transfer(100), solana.TransactionV1Config(budget)),
	} {
		signature, version := f.land(tx), i-1
		result := f.transaction(signature)
		require.EqualValues(t, version, result.Version)
		require.Equal(t, f.status(signature).Slot, result.Slot)
		require.Equal(t, signature, f.history(rpc.GetSignaturesForAddressOpts{})[0].Signature)
		sent, err := tx.MarshalBinary()
		require.NoError(t, err)
		require.Equal(t, sent, result.Transaction.GetBinary())

		keys := slices.Concat(tx.Message.AccountKeys, result.Meta.LoadedAddresses.Writable)
		ofPayee := func(balances []rpc.TokenBalance) string {
			balance := balances[slices.IndexFunc(balances, func(b rpc.TokenBalance) bool { return *b.Owner == f.payee })]
			require.Equal(t, chain.Mint, balance.Mint)
			require.Equal(t, chain.TokenAccount(f.payee), keys[balance.AccountIndex])
			return balance.UiTokenAmount.Amount
		}
		require.Equal(t, fmt.Sprint(100*i), ofPayee(result.Meta.PreTokenBalances))
		require.Equal(t, fmt.Sprint(100*i+100), ofPayee(result.Meta.PostTokenBalances))

		asJSON, err := f.rpc.GetTransaction(ctx, signature, &rpc.GetTransactionOpts{
			Commitment: confirmed, MaxSupportedTransactionVersion: new(uint64(1)),
		})
		require.NoError(t, err)
		decoded, err := asJSON.Transaction.GetTransaction()
		require.NoError(t, err)
		require.NoError(t, decoded.VerifySignatures())

		_, unaware := f.rpc.GetTransaction(ctx, signature, &rpc.GetTransactionOpts{Commitment: confirmed})
		_, upToV0 := f.rpc.GetTransaction(ctx, signature, &rpc.GetTransactionOpts{
			Commitment: confirmed, MaxSupportedTransactionVersion: new(uint64(0)),
		})
		for maxVersion, err := range map[int]error{-1: unaware, 0: upToV0} {
			if version <= maxVersion {
				require.NoError(t, err)
			} else {
				requireRPCError(t, err, -32015, fmt.Sprintf("Transaction version (%d) is not supported", version))
			}
		}
	}
}

// lookupTable makes an address lookup table that holds one address.
func (f *fixture) lookupTable(entry solana.PublicKey) map[solana.PublicKey]solana.PublicKeySlice {
	f.t.Helper()
	slot, err := f.rpc.GetSlot(f.t.Context(), finalized)
	require.NoError(f.t, err)
	owner, recent := f.payer.PublicKey(), binary.LittleEndian.AppendUint64(nil, slot)
	table, bump, err := solana.FindProgramAddress([][]byte{owner.Bytes(), recent}, solana.AddressLookupTableProgramID)
	require.NoError(f.t, err)
	accounts := solana.AccountMetaSlice{
		solana.Meta(table).WRITE(), solana.Meta(owner).SIGNER(), solana.Meta(owner).SIGNER().WRITE(),
		solana.Meta(solana.SystemProgramID),
	}
	create := slices.Concat([]byte{0, 0, 0, 0}, recent, []byte{bump})
	extend := slices.Concat(binary.LittleEndian.AppendUint64([]byte{2, 0, 0, 0}, 1), entry.Bytes())
	f.land(f.sign(f.blockhash(), []solana.Instruction{
		solana.NewInstruction(solana.AddressLookupTableProgramID, accounts, create),
		solana.NewInstruction(solana.AddressLookupTableProgramID, accounts, extend),
	}))
	f.advance(1) // An entry can be used from the slot after its own.
	return map[solana.PublicKey]solana.PublicKeySlice{table: {entry}}
}

func TestEqualFundingsAtOnceAreEachAMintInHistory(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.payee = solana.NewWallet().PublicKey()
	var fundings errgroup.Group
	for range 20 {
		fundings.Go(func() error { return f.Fund(t.Context(), address(f.payee), 1_500_000) })
	}
	require.NoError(t, fundings.Wait())
	require.Equal(t, 30_000_000, f.received(confirmed))

	listed := f.history(rpc.GetSignaturesForAddressOpts{})
	require.Len(t, listed, 20)
	first := f.transaction(listed[19].Signature).Meta
	require.Empty(t, first.PreTokenBalances, "an account that did not exist has no earlier balance")
	require.Equal(t, "1.5", first.PostTokenBalances[0].UiTokenAmount.UiAmountString)
	require.Equal(t, "30", f.transaction(listed[0].Signature).Meta.PostTokenBalances[0].UiTokenAmount.UiAmountString)
}
