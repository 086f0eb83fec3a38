package chain_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/sandbox/chain"
)

func (f *fixture) post(contentType, body string) (status int, answer string) {
	f.t.Helper()
	response, err := http.Post(f.URL, contentType, strings.NewReader(body))
	require.NoError(f.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return response.StatusCode, string(text)
}

func (f *fixture) call(method, params string) string {
	f.t.Helper()
	_, answer := f.post("application/json", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params))
	return answer
}

func TestItLooksLikeDevnetWithUSDC(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	genesis, err := f.rpc.GetGenesisHash(ctx)
	require.NoError(t, err)
	require.Equal(t, chain.Network, "solana:"+genesis.String()[:32])
	health, err := f.rpc.GetHealth(ctx)
	require.NoError(t, err)
	require.Equal(t, rpc.HealthOk, health)
	version, err := f.rpc.GetVersion(ctx)
	require.NoError(t, err)
	require.NotEmpty(t, version.SolanaCore)

	var mint token.Mint
	require.NoError(t, f.rpc.GetAccountDataInto(ctx, chain.Mint, &mint))
	require.EqualValues(t, 6, mint.Decimals)
	require.EqualValues(t, funds, mint.Supply)

	accounts, err := f.rpc.GetMultipleAccounts(ctx, chain.TokenAccount(f.payee), f.payee)
	require.NoError(t, err)
	require.Equal(t, solana.TokenProgramID, accounts.Value[0].Owner)
	require.Equal(t, "18446744073709551615", accounts.Value[0].RentEpoch.String())
	require.Nil(t, accounts.Value[1])
	rent, err := f.rpc.GetMinimumBalanceForRentExemption(ctx, 165, "")
	require.NoError(t, err)
	require.Equal(t, rent, accounts.Value[0].Lamports)

	const beyondFloats = 1<<53 + 1
	require.NoError(t, f.Airdrop(ctx, address(f.payee), beyondFloats))
	balance, err := f.rpc.GetBalance(ctx, f.payee, confirmed)
	require.NoError(t, err)
	require.Equal(t, uint64(beyondFloats), balance.Value)
}

func TestSlotsAreNotHeights(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), newFixture(t)
	before, err := f.rpc.GetEpochInfo(ctx, confirmed)
	require.NoError(t, err)
	f.advance(100)
	after, err := f.rpc.GetEpochInfo(ctx, confirmed)
	require.NoError(t, err)
	require.EqualValues(t, 100, after.BlockHeight-before.BlockHeight)
	require.Greater(t, after.AbsoluteSlot-before.AbsoluteSlot, uint64(100))
	require.Greater(t, before.AbsoluteSlot, after.BlockHeight)
	require.Equal(t, after.AbsoluteSlot, after.Epoch*after.SlotsInEpoch+after.SlotIndex)

	slot, err := f.rpc.GetSlot(ctx, confirmed)
	require.NoError(t, err)
	require.Equal(t, after.AbsoluteSlot, slot)
	first, err := f.rpc.GetFirstAvailableBlock(ctx)
	require.NoError(t, err)
	require.Less(t, first, f.history(rpc.GetSignaturesForAddressOpts{})[0].Slot)

	require.Contains(t, f.call("getBlockHeight", fmt.Sprintf(`[{"commitment":"confirmed","minContextSlot":%d}]`, slot)), `"result"`)
	require.Contains(t, f.call("getBlockHeight", fmt.Sprintf(`[{"commitment":"confirmed","minContextSlot":%d}]`, slot+1)),
		fmt.Sprintf(`{"code":-32016,"message":"Minimum context slot has not been reached","data":{"contextSlot":%d}}`, slot))
}

func TestCallsAreRefusedAsANodeRefusesThem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	mint, unknown := jsonOf(t, chain.Mint), jsonOf(t, solana.Signature{1})
	many := func(item string, n int) string {
		return "[[" + strings.Join(slices.Repeat([]string{item}, n), ",") + "]]"
	}
	oversized := f.payment(1, strings.Repeat("x", 1000)).MustToBase64()
	for _, c := range []struct{ method, params, want string }{
		{"getSignatureStatuses", many(unknown, 256), `"value":[null,`},
		{"getSignatureStatuses", many(unknown, 257), `-32602,"message":"Too many inputs provided; max 256"`},
		{"getMultipleAccounts", many(mint, 101), `-32602,"message":"Too many inputs provided; max 100"`},
		{"getSignaturesForAddress", `[` + mint + `,{"limit":1001}]`, `-32602,"message":"Invalid limit; max 1000"`},
		{"getSignaturesForAddress", `[` + mint + `,{"limit":0}]`, `-32602`},
		{"getSignaturesForAddress", `[` + mint + `,{"commitment":"processed"}]`, "commitment below `confirmed`"},
		{"getSignaturesForAddress", `[` + mint + `,{"until":` + unknown + `}]`, `-32020`},
		{"getSignaturesForAddress", `[` + mint + `,{"minContextSlot":99999999}]`, `-32016`},
		{"getTransaction", `[` + unknown + `]`, `"result":null`},
		{"getTransaction", `[` + mint + `]`, `-32602,"message":"Invalid param: WrongSize"`},
		{"getTokenAccountBalance", `[` + jsonOf(t, f.payee) + `]`, `-32602,"message":"Invalid param: could not find account"`},
		{"getTokenAccountBalance", `[` + mint + `]`, `-32602,"message":"Invalid param: not a Token account"`},
		{"getAccountInfo", `[` + jsonOf(t, chain.TokenAccount(f.payee)) + `]`, `please use Base64`},
		{"getAccountInfo", `[` + mint + `,{"encoding":"base64","dataSlice":{"offset":44,"length":1}}]`, `["Bg==","base64"]`},
		{"getBalance", `["0OIl"]`, `-32602`},
		{"getBalance", `[]`, `-32602`},
		{"getSlot", `[{"commitment":"certain"}]`, `-32602`},
		{"getSlot", `{}`, `-32602`},
		{"sendTransaction", `["` + oversized + `",{"encoding":"base64"}]`, `max: 1232 bytes`},
		{"sendTransaction", `["not base64!",{"encoding":"base64"}]`, `-32602`},
		{"advance", `[1]`, `-32601`},
		{"constructor", `[]`, `-32601`},
	} {
		require.Contains(t, f.call(c.method, c.params), c.want, c.method)
	}
}

func TestItSpeaksJSONRPC(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const invalid = `{"jsonrpc":"2.0","error":{"code":-32600,"message":"Invalid request"},"id":null}`
	for request, want := range map[string]string{
		`[{"jsonrpc":"2.0","id":"a","method":"getHealth"},{"jsonrpc":"2.0","method":"getHealth"},null]`: `[{"jsonrpc":"2.0","result":"ok","id":"a"},` + invalid + `]`,
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"getHealth"}`:                                  `{"jsonrpc":"2.0","result":"ok","id":9007199254740993}`,
		`{"jsonrpc":"2.0","id":{},"method":"getHealth"}`:                                                invalid,
		`[]`: invalid,
		`{`:  `{"jsonrpc":"2.0","error":{"code":-32700,"message":"Parse error"},"id":null}`,
	} {
		_, answer := f.post("application/json", request)
		require.Equal(t, want, answer)
	}
	status, _ := f.post("text/plain", `{}`)
	require.Equal(t, http.StatusUnsupportedMediaType, status)
	status, _ = f.post("application/json", strings.Repeat(" ", 50<<10+1))
	require.Equal(t, http.StatusRequestEntityTooLarge, status)
}

func TestNoDamagedTransactionLandsOrEndsTheChain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	budget := solana.TransactionConfig{}.WithComputeUnitLimit(20_000).WithLoadedAccountsDataSizeLimit(1 << 20).WithHeapSize(32 << 10)
	table := f.lookupTable(chain.TokenAccount(f.payee))
	for _, tx := range []*solana.Transaction{
		f.payment(1),
		f.sign(f.blockhash(), f.transfer(1), solana.TransactionAddressTables(table)),
		f.sign(f.blockhash(), f.transfer(1), solana.TransactionV1Config(budget)),
	} {
		whole, err := tx.MarshalBinary()
		require.NoError(t, err)
		for i := range whole {
			damaged := [][]byte{whole[:i]}
			for _, b := range []byte{0, 1, 0x7f, 0x80, 0x81, 0xff} {
				if b != whole[i] {
					damaged = append(damaged, slices.Concat(whole[:i], []byte{b}, whole[i+1:]))
				}
			}
			var batch []string
			for _, wire := range damaged {
				// A simulation checks no signature, so the damage reaches the programs.
				for _, method := range []string{"simulateTransaction", "sendTransaction"} {
					batch = append(batch, fmt.Sprintf(
						`{"jsonrpc":"2.0","id":1,"method":%q,"params":[%q,{"encoding":"base64","commitment":"confirmed","skipPreflight":true}]}`,
						method, base64.StdEncoding.EncodeToString(wire)))
				}
			}
			f.post("application/json", "["+strings.Join(batch, ",")+"]")
		}
	}
	before := f.lamports()
	f.advance(1)
	require.Equal(t, before, f.lamports())
}
