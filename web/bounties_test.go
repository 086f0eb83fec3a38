package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyItsRequesterAndAdminsSeeWhatADeliveryAnswered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const answers = "What the delivery answered"
	require.Contains(t, w.As(w.self.Buyer).Get("/bounties/"+w.dispute).Body, answers)
	require.NotContains(t, w.As(w.peer.Buyer).Get("/bounties/"+w.dispute).Body, answers)
	require.Contains(t, w.As(w.admin).Get("/admin/disputes/"+w.dispute).Body, answers)
}
