package testmarket

import (
	"context"
	"net"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// DNS is the only place where a test's market looks for TXT records.
type DNS struct{ answers sync.Map }

type dnsAnswer struct {
	records []string
	err     error
}

// Set replaces a domain's records.
func (d *DNS) Set(domain string, records ...string) {
	d.answers.Store(domain, dnsAnswer{records: records})
}

// Break makes a domain's name servers time out, until the next Set.
func (d *DNS) Break(domain string) {
	d.answers.Store(domain, dnsAnswer{err: &net.DNSError{Name: domain, IsTimeout: true}})
}

func (d *DNS) lookupTXT(_ context.Context, name string) ([]string, error) {
	found, _ := d.answers.Load(strings.TrimSuffix(name, "."))
	if answer, ok := found.(dnsAnswer); ok {
		return answer.records, answer.err
	}
	return nil, &net.DNSError{Name: name, IsNotFound: true}
}

// ProofLine is what owner publishes to claim a site at this market.
func (m *Market) ProofLine(owner *Buyer) string { return api.ProofLine(m.URL, owner.Address.String()) }

// ClaimSite proves a scope for owner, and sets its fee. An origin must be serving ProofLine at api.ProofPath.
func (m *Market) ClaimSite(owner *Buyer, scope string, fee usdc.Amount) {
	m.t.Helper()
	m.DNS.Set(scope, m.ProofLine(owner))
	claim, err := owner.AsSiteOwner().VerifyClaim(m.t.Context(), scope)
	require.NoError(m.t, err)
	require.Equal(m.t, api.ClaimProven, claim.State, claim.Problem)
	_, err = owner.AsSiteOwner().SetSiteFee(m.t.Context(), api.SiteFeeChange{Scope: scope, Fee: &fee})
	require.NoError(m.t, err)
}
