package statement_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestNoEditOfTheStoredStatementChangesWhatAReplicaBelieves(t *testing.T) {
	t.Parallel()
	m, ctx, thief := testmarket.New(t), t.Context(), solana.NewKey()
	older, err := m.Statements.Signed(ctx)
	require.NoError(t, err)
	m.ChangeTreasury(func(treasury *custody.Treasury) { treasury.Limits.PerDay = usdc.Dollar })
	present, err := m.Statements.Signed(ctx)
	require.NoError(t, err)
	want, err := m.Statements.Current(ctx)
	require.NoError(t, err)
	api := &statement.Store{DB: m.DB, Identity: m.Signer.Identity()}
	_, err = api.Current(ctx)
	require.NoError(t, err)

	redirected := bytes.Replace(present.Body, []byte(m.Treasury.String()), []byte(thief.Address().String()), 1)
	edited := custody.Signed{Signer: present.Signer, Body: redirected, Signature: present.Signature}
	for name, edit := range map[string]struct {
		stored *custody.Signed
		// unread is why a replica that has just started refuses it.
		unread error
	}{
		"edited":            {&edited, custody.ErrNotSigned},
		"signed by another": {new(custody.IdentityKey(thief).Sign(custody.StatementDomain, redirected)), custody.ErrNotSigned},
		"deleted":           {nil, statement.ErrNone},
		"rolled back":       {&older, nil},
	} {
		_, err := m.DB.Exec(ctx, `DELETE FROM signer_statement`)
		require.NoError(t, err)
		if s := edit.stored; s != nil {
			_, err = m.DB.Exec(ctx, `INSERT INTO signer_statement VALUES (true, $1, $2, $3)`, s.Signer.String(), s.Body, s.Signature)
			require.NoError(t, err)
		}
		believed, err := api.Current(ctx)
		require.NoError(t, err, name)
		require.Equal(t, want, believed, name)
		_, err = (&statement.Store{DB: m.DB, Identity: m.Signer.Identity()}).Current(ctx)
		require.ErrorIs(t, err, edit.unread, name)

		require.NoError(t, m.Statements.Refresh(ctx), name)
		mended, signer, err := statement.Read(ctx, m.DB, custody.Identity{})
		require.NoError(t, err, name)
		require.Equal(t, want, mended, name)
		require.Equal(t, m.Signer.Identity(), signer, name)
	}

	// A slow worker does not put back what it fetched before the change.
	require.NoError(t, m.Statements.Save(ctx, older))
	stored, _, err := statement.Read(ctx, m.DB, m.Signer.Identity())
	require.NoError(t, err)
	require.Equal(t, want, stored)
}

func TestAWorkerBringsARestoredSignerUpToTheStoredStatement(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	backup := signerd.Folder(t.TempDir())
	require.NoError(t, os.CopyFS(string(backup), os.DirFS(string(m.Signer.Folder()))))
	m.ChangeTreasury(func(treasury *custody.Treasury) { treasury.Limits.PerDay = usdc.Dollar })

	restored, err := signerd.StartLocal(ctx, signerd.LocalConfig{
		Folder: backup, Network: m.Chain, Market: m.URL, Now: m.Now, Logger: m.Logger,
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, restored.Stop()) }()
	worker := &statement.Store{DB: m.DB, Identity: m.Signer.Identity(), Signer: restored.Client}
	require.NoError(t, worker.Refresh(ctx))
	allowance, err := restored.Client.Allowance(ctx, m.Chain.ID())
	require.NoError(t, err)
	require.Equal(t, usdc.Dollar, allowance.Left)
}
