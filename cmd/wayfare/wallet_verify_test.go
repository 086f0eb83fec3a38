package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/dev/tamper"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestVerifyPassesASoundBookAndKeepsTheEvidenceOfAFalseOne(t *testing.T) {
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	settleIn(t, m, buyer)
	shown := func(code int, args ...string) string {
		var out bytes.Buffer
		require.Equal(t, code, execute(t.Context(), args, strings.NewReader(""), &out, &out), out.String())
		t.Log("\n" + out.String())
		return out.String()
	}
	shown(0, "wallet", "top-up", "0.50")
	require.Regexp(t, `(?s)pinned now.*Too new to be logged +2 \(balance \$0\.\d+\)`, shown(0, "wallet", "verify"))
	shown(0, "discover", "stock")
	m.ExtendLog()
	signer := m.Signer.Identity().String()
	outcome := jsonOf[proofs.Outcome](t, 0, "wallet", "verify", "--signer", signer)
	require.Equal(t, []int{3, 2, 0}, []int{int(outcome.Entries), outcome.Receipts, outcome.Pending})
	require.Contains(t, shown(0, "wallet", "verify"), "3, with 0 new")
	require.Contains(t, shown(1, "wallet", "verify", "--signer", custody.Identity{1}.String()), "pinned "+signer)
	shown(exitUsage, "wallet", "verify", "--signer", "nonsense")

	require.NoError(t, tamper.Edits[0].Make(t.Context(), tamper.Scene{DB: m.DB, Victim: buyer.Address, Thief: buyer.Address}))
	outcome = jsonOf[proofs.Outcome](t, 1, "wallet", "verify")
	require.Equal(t, proofs.Failed, outcome.Status)
	require.FileExists(t, outcome.Evidence)
	require.Contains(t, shown(1, "wallet", "verify"), outcome.Evidence)
	require.Contains(t, shown(1, "wallet", "verify", "--start-over"), "is not in the signed log", "no proof can be waived")
}
