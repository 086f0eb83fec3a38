package signerd_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAHeadIsSignedOnlyIfItExtendsTheLastOrTheAdminsRestartedTheLog(t *testing.T) {
	t.Parallel()
	first, second := solana.NewKey(), solana.NewKey()
	c := newCourt(t, first, second)
	a, b, other := tlog.RecordHash([]byte("a")), tlog.RecordHash([]byte("b")), tlog.RecordHash([]byte("other"))
	growth := proof.PathOf([]tlog.Hash{b})
	sign := func(e proof.Extension) proof.Head {
		t.Helper()
		signed, err := c.Client.SignHead(t.Context(), e)
		require.NoError(t, err)
		head, err := signed.Open(c.Identity())
		require.NoError(t, err)
		return head
	}
	refuse := func(e proof.Extension) {
		t.Helper()
		_, err := c.Client.SignHead(t.Context(), e)
		require.True(t, custody.Refused(err, proof.Forked), "%+v: %v", e, err)
	}
	refuse(proof.Extension{Size: -1})
	refuse(proof.Extension{Size: 1<<63 - 1})
	sign(proof.Extension{Size: 1, Root: a})

	require.NoError(t, c.Stop())
	c.start()
	refuse(proof.Extension{})
	refuse(proof.Extension{Size: 1, Root: other})
	refuse(proof.Extension{Size: 2, Root: tlog.NodeHash(other, b), Growth: growth})
	refuse(proof.Extension{Size: 2, Root: tlog.NodeHash(a, b), Growth: proof.Path{"no hash"}})
	sign(proof.Extension{Size: 1, Root: a})
	require.Empty(t, sign(proof.Extension{Size: 2, Root: tlog.NodeHash(a, b), Growth: growth}).Restarts)

	fork := proof.Extension{Size: 1, Root: other}
	c.order(&orders.RestartLog{Epoch: 2}, first)
	c.order(&orders.RestartLog{Epoch: 3}, first, second)
	refuse(fork)
	order := c.order(&orders.RestartLog{Epoch: 2}, first, second).Order
	restarts := sign(fork).Restarts
	require.Equal(t, []proof.Restart{{At: restarts[0].At, Reason: order.Reason, Size: 2}}, restarts)
	c.order(&orders.RestartLog{Epoch: 2}, first, second)
	refuse(proof.Extension{Size: 1, Root: a})
}
