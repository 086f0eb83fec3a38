package marketplace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// wireStatement reads the signer's statement, checks this replica's settings against it, and returns the address
// that takes payments. It stores nothing, since the database may yet turn out to be another treasury's book.
func (m *Market) wireStatement(ctx context.Context, config Config) (chain.Address, error) {
	m.Statements = &statement.Store{DB: config.DB, Identity: config.SignerIdentity}
	var unreachable error
	if config.Signer != nil {
		m.Statements.Signer = config.Signer
		switch _, err := m.Statements.Fetch(ctx); {
		case errors.Is(err, client.ErrUnreachable):
			// Only payouts and orders need the signer, so the other jobs start without it.
			config.Logger.WarnContext(ctx, "payouts wait for the signer", "error", err)
			unreachable = err
		case err != nil:
			return chain.Address{}, err
		}
	}
	current, err := m.Statements.Current(ctx)
	if err != nil {
		return chain.Address{}, errors.Join(err, unreachable)
	}
	treasury, err := current.On(config.Chain.ID())
	switch {
	case err != nil:
		return chain.Address{}, err
	case !config.Treasury.IsZero() && !slices.Contains(treasury.HotAddresses(), config.Treasury):
		return chain.Address{}, fmt.Errorf("the signer's treasury is %s, not %s", treasury.Address, config.Treasury)
	case config.FeePayer != nil && slices.Contains(treasury.Addresses(), config.FeePayer.Address()):
		// The fee payer signs transactions that strangers wrote, and every replica has its key.
		return chain.Address{}, errors.New("the fee payer's key must not be the treasury's")
	}
	return treasury.Address, nil
}

// storeStatement shares the statement that wireStatement fetched with the replicas that cannot reach the signer.
func (m *Market) storeStatement(ctx context.Context) error {
	if m.Statements.Signer == nil {
		return nil
	}
	signed, err := m.Statements.Signed(ctx)
	if err != nil {
		return err
	}
	return m.Statements.Save(ctx, signed)
}
