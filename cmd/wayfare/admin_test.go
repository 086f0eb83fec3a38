package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// advanceOrders runs that one job until the test ends.
func advanceOrders(t *testing.T, m *testmarket.Market) {
	ended := make(chan struct{})
	t.Cleanup(func() { <-ended })
	go func(ctx context.Context) {
		defer close(ended)
		for ctx.Err() == nil {
			_ = m.AdvanceOrders(context.WithoutCancel(ctx)) // A failure shows in the order's state.
			time.Sleep(50 * time.Millisecond)
		}
	}(t.Context())
}

func TestTwoAdminsReadAnOrderAndSignIt(t *testing.T) {
	m := testmarket.New(t)
	ann, bob := m.Buyer(0), m.Buyer(0)
	m.Appoint(ann.Address, bob.Address)
	advanceOrders(t, m)

	settleIn(t, m, ann)
	propose := []string{"admin", "propose", "set-limit", "large", "250", "--reason", "Refunds have grown."}
	unsigned := jsonOf[api.Order](t, exitInputRequired, propose...)
	require.Empty(t, unsigned.Approvers)
	signed := jsonOf[api.Order](t, 0, append(propose, "--confirm")...)
	require.Equal(t, unsigned.ID, signed.ID)
	require.Equal(t, []string{ann.Address.String()}, signed.Approvers)

	settleIn(t, m, bob)
	require.Equal(t, []api.Order{signed}, jsonOf[api.Orders](t, 0, "admin", "list").Orders)
	var stdout, stderr strings.Builder
	require.Zero(t, execute(t.Context(), []string{"admin", "approve", signed.ID, "--confirm"}, nil, &stdout, &stderr), stderr.String())
	require.Contains(t, stderr.String(), "I approve this order.\n\n"+signed.Text)
	require.Contains(t, stdout.String(), "It has been carried out.")
	stated, err := m.Statements.Current(t.Context())
	require.NoError(t, err)
	require.Equal(t, 250*usdc.Dollar, stated.Treasuries[m.Chain.ID()].Limits.Large)
	require.Contains(t, jsonOf[failure](t, exitFailed, "admin", "cancel", signed.ID, "--confirm").Error, "no longer waits")

	settleIn(t, m, m.Buyer(0))
	require.Contains(t, jsonOf[failure](t, exitFailed, "admin", "show", signed.ID).Error, "not an admin")
}

func TestAnAdminSignsNoTextThatWasChangedAfterItWasShown(t *testing.T) {
	m := testmarket.New(t)
	ann := m.Buyer(0)
	m.Appoint(ann.Address)
	settleIn(t, m, ann)
	shown := jsonOf[api.Order](t, exitInputRequired, "admin", "propose", "set-limit", "day", "5", "--reason", "Quiet.")
	_, err := m.DB.Exec(t.Context(), `UPDATE orders SET text = replace(text, '$5.00', '$5000000.00')`)
	require.NoError(t, err)
	require.Contains(t, jsonOf[failure](t, exitFailed, "admin", "approve", shown.ID, "--confirm").Error, "is not that of order")
}

func TestAnAdminCancelsAndLowersALimitAtTheSignerWithNoMarket(t *testing.T) {
	m := testmarket.New(t)
	ann, bob := m.Buyer(0), m.Buyer(0)
	m.Appoint(ann.Address, bob.Address)
	raise, err := m.Approvals.Propose(t.Context(), "set-limit", []string{"large", "900"}, testmarket.Operator)
	require.NoError(t, err)
	m.Vote(raise.ID, ann.Key, orders.Approve)

	settleIn(t, m, bob)
	t.Setenv("WAYFARE_MARKET", "")
	atSigner := func(args ...string) api.Order {
		return jsonOf[api.Order](t, 0, append([]string{"admin", "--signer-dir", string(m.Signer.Folder())}, args...)...)
	}
	require.Equal(t, raise.Text, atSigner("show", raise.ID).Text)
	require.Equal(t, orders.Cancelled, atSigner("cancel", raise.ID, "--confirm").State)
	stop := atSigner("propose", "set-limit", "day", "0", "--reason", "A replica was broken into.", "--confirm")
	require.Equal(t, orders.Done, stop.State)

	require.NoError(t, m.AdvanceOrders(t.Context()))
	listed, err := m.Approvals.List(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, listed.Orders, 2)
	require.Equal(t, []orders.State{orders.Done, orders.Cancelled}, []orders.State{listed.Orders[0].State, listed.Orders[1].State})
}

func TestAnAdminApprovesNoOrderThatIsDatedAhead(t *testing.T) {
	m := testmarket.New(t)
	ann := m.Buyer(0)
	m.Appoint(ann.Address)
	settleIn(t, m, ann)
	order, err := orders.New(m.URL, m.Signer.Identity().String(), &orders.RestartLog{Epoch: 2}, "Later.",
		time.Now().AddDate(1, 0, 0), orders.Lifetime)
	require.NoError(t, err)
	_, err = m.DB.Exec(t.Context(), `INSERT INTO orders (id, text, opened_by, expires_at) VALUES ($1, $2, 'operator', $3)`,
		order.ID, order.Text(), order.Expires)
	require.NoError(t, err)
	require.Contains(t, jsonOf[failure](t, exitFailed, "admin", "approve", order.ID, "--confirm").Error, "nothing was signed")
}
