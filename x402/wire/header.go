// Package wire holds what seller and buyer must agree on byte for byte:
// x402's headers, the hash of a request, and the sign-in-with-x message.
package wire

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// Version is the version of x402 that Wayfare speaks.
const Version = 2

// SchemeExact is the one payment scheme that Wayfare speaks: a transfer of exactly the price.
const SchemeExact = "exact"

// AmountOf reads the price in terms, which is positive.
func AmountOf(terms x402.PaymentRequirements) (usdc.Amount, error) {
	amount, err := strconv.ParseInt(terms.Amount, 10, 64)
	if err != nil || amount <= 0 {
		return 0, fmt.Errorf("the price %q is not a number of micro-USDC", terms.Amount)
	}
	return usdc.Amount(amount), nil
}

// The headers of x402.
const (
	TermsHeader    = "Payment-Required"
	PaymentHeader  = "Payment-Signature"
	ReceiptHeader  = "Payment-Response"
	SignInHeader   = "Sign-In-With-X"
	Version1Header = "X-Payment"
)

// CreditedHeader is Wayfare's own. It holds the amount that a purchase left in
// the buyer's balance, because it could not be delivered or was already owned.
const CreditedHeader = "Wayfare-Credited"

// StoredHeader is Wayfare's own. A site's proxy sets it on an answer that it has sent before. Its value is the answer's
// age in seconds.
const StoredHeader = "Wayfare-Stored"

// maxHeaderBytes is several times the largest transaction with its terms.
const maxHeaderBytes = 32 << 10

// Encode writes one of x402's messages as a header value.
func Encode(message any) (string, error) {
	text, err := json.Marshal(message)
	return base64.StdEncoding.EncodeToString(text), err
}

// Decode reads a header value into message.
func Decode(value string, message any) error {
	if len(value) > maxHeaderBytes {
		return fmt.Errorf("it is longer than %d bytes", maxHeaderBytes)
	}
	text, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		return fmt.Errorf("it is not base64: %w", err)
	}
	return json.Unmarshal(text, message)
}

// RequestHash identifies the request that a payment is for. Headers are left out, because a retry adds some and proxies
// change others.
func RequestHash(method, target string, body []byte) [sha256.Size]byte {
	return sha256.Sum256(append(fmt.Appendf(nil, "%s %s\n", method, target), body...))
}
