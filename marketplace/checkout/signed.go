package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Signer is the wallet that signed a request.
type Signer struct {
	Wallet chain.Address
	// RequestID is the same whenever this signature is shown. An action that must not repeat uses it as its key.
	RequestID string
	expires   time.Time
}

// CheckExpiry refuses an expired signature. Call it in the transaction that
// acts, so that nothing commits after another request was told that it would not.
func (s Signer) CheckExpiry(now time.Time) error {
	switch late := now.Sub(s.expires); {
	case late > gate.ExpiryGrace:
		return &gate.RefusalError{Status: http.StatusPaymentRequired, Reason: gate.Expired, Message: "The signature has expired, and nothing was charged."}
	case late > 0:
		return &gate.RefusalError{Status: http.StatusServiceUnavailable, Reason: gate.Pending, Message: "The signature is expiring. Show it again."}
	}
	return nil
}

func signerOf(signed gate.Signed) Signer {
	return Signer{Wallet: signed.Payer, RequestID: scopedID(signed.Payer.String(), signed.ID), expires: signed.Expires}
}

type signerKey struct{}

// SignedIn is middleware for requests that are free but need a wallet's signature.
func (c *Checkout) SignedIn(next http.Handler) http.Handler {
	return c.SignedInEver(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := SignerOf(r.Context()).CheckExpiry(c.now()); err != nil {
			c.Gate.Refuse(w, r, nil, err)
			return
		}
		next.ServeHTTP(w, r)
	}))
}

// SignedInEver also lets expired signatures through, so that a caller whose
// answer was lost can learn what its request did.
func (c *Checkout) SignedInEver(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed, err := c.Gate.SignIn(r)
		if err != nil {
			c.Gate.Refuse(w, r, nil, err)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), signerKey{}, signerOf(signed))))
	})
}

// SignerOf returns who signed the request in ctx. It must be behind SignedIn or SignedInEver.
func SignerOf(ctx context.Context) Signer {
	signer, ok := ctx.Value(signerKey{}).(Signer)
	if !ok {
		panic("checkout: the route needs no signature")
	}
	return signer
}

// scopedID keeps one owner's ids apart from another's, since anybody can sign a quote that they have seen.
func scopedID(owner, id string) string {
	hash := sha256.Sum256([]byte(owner + " " + id))
	return hex.EncodeToString(hash[:16])
}
