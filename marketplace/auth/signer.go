package auth

import (
	"time"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Signer is the wallet that signed a request.
type Signer struct {
	Wallet chain.Address
	// RequestID is the same whenever this signature is sent. An action that must not repeat uses it as its
	// idempotency key.
	RequestID string
	expires   time.Time
}

// SignerOf returns the signer of a request whose signature the gate has checked.
func SignerOf(signed gate.Signed) Signer {
	return Signer{Wallet: signed.Payer, RequestID: ScopedID(signed.Payer.String(), signed.ID), expires: signed.Expires}
}

// CheckExpiry refuses an expired signature. Call it inside the transaction that acts. Otherwise a slow request could
// commit after its duplicate was told that the signature had expired and that nothing was charged.
func (s Signer) CheckExpiry(now time.Time) error {
	switch late := now.Sub(s.expires); {
	case late > gate.ExpiryGrace:
		return fault.SignatureExpired.Errorf("The signature has expired, and nothing was charged.")
	case late > 0:
		return fault.SignatureExpiring.Errorf("The signature is expiring. Show it again.")
	}
	return nil
}
