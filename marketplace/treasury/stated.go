package treasury

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/custody"
)

// A Source returns what the signer last stated of the treasury on one network, after checking its signature.
type Source func(context.Context) (custody.Treasury, error)

// Missing returns the stated addresses that s lacks. It fails if s has an address that the signer does not state in
// that role: whoever wrote it to the database could pass off a theft as a sweep.
//
// Read s before the statement, or an address that was added in between looks like such a one.
func (s Set) Missing(stated custody.Treasury) (missing []Address, _ error) {
	for _, a := range s.Addresses {
		role, inRole := "hot", stated.HotAddresses()
		if a.Cold {
			role, inRole = "cold", stated.ColdAddresses()
		}
		if !slices.Contains(inRole, a.Wallet) {
			return nil, fmt.Errorf("the database has %s as a %s address of the treasury, and the signer does not", a.Wallet, role)
		}
	}
	for _, wallet := range stated.Addresses() {
		if _, found := s.Find(wallet); !found {
			missing = append(missing, Address{Wallet: wallet, Cold: slices.Contains(stated.ColdAddresses(), wallet)})
		}
	}
	return missing, nil
}
