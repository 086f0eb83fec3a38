package gate

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// QuoteLifetime is how long a quote may be claimed.
const QuoteLifetime = 120 * time.Second

// A quote is a price for one request. It travels signed, so an unpaid request writes nothing.
type quote struct {
	quoteFields
	token string
}

type quoteFields struct {
	Amount      usdc.Amount
	ExpiresUnix int64
	Request     [sha256.Size]byte
	Nonce       [16]byte
}

var quoteEncoding = base64.RawURLEncoding.Strict()

func (g *Gate) newQuote(amount usdc.Amount, request [sha256.Size]byte) quote {
	fields := quoteFields{Amount: amount, ExpiresUnix: g.config.Now().Add(QuoteLifetime).Unix(), Request: request}
	_, _ = rand.Read(fields.Nonce[:])
	// Fields of a fixed size always encode.
	raw, _ := binary.Append(nil, binary.BigEndian, fields)
	return quote{fields, quoteEncoding.EncodeToString(slices.Concat(raw, g.sign(g.config.QuoteKeys[0], raw)))}
}

// openQuote returns the quote in token if this seller signed it.
func (g *Gate) openQuote(token string) (quote, bool) {
	var fields quoteFields
	size := binary.Size(fields)
	raw, err := quoteEncoding.DecodeString(token)
	if err != nil || len(raw) != size+sha256.Size {
		return quote{}, false
	}
	signed := slices.ContainsFunc(g.config.QuoteKeys, func(key []byte) bool { return hmac.Equal(raw[size:], g.sign(key, raw[:size])) })
	_, err = binary.Decode(raw, binary.BigEndian, &fields)
	// The decoder skips line breaks, and one quote must not have two ids.
	return quote{fields, quoteEncoding.EncodeToString(raw)}, signed && err == nil
}

// sign covers the payee, the network and the public URL too, so that a key used in two places opens only its own quotes.
func (g *Gate) sign(key, fields []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(slices.Concat(fields, g.payTo.Bytes(), []byte(g.config.Chain.Network().ID+" "+g.config.PublicURL)))
	return mac.Sum(nil)
}

// id is the quote's hash. As a memo it ties a transaction to the quote, and
// does not let somebody who reads the chain collect the purchase.
func (q quote) id() string {
	hash := sha256.Sum256([]byte(q.token))
	return hex.EncodeToString(hash[:16])
}

func (q quote) expires() time.Time { return time.Unix(q.ExpiresUnix, 0) }

// terms are what a payment of q must be. The gate builds them anew and never takes a caller's.
func (g *Gate) terms(q quote, feePayer string) x402.PaymentRequirements {
	network := g.config.Chain.Network()
	extra := map[string]any{"feePayer": feePayer, "memo": q.id(), "quote": q.token}
	if versions := g.support.Load().versions; versions != nil {
		extra[svm.ExtraTransactionVersions] = versions
	}
	return x402.PaymentRequirements{
		Scheme:            svm.SchemeExact,
		Network:           network.ID,
		Asset:             network.USDC.String(),
		Amount:            strconv.FormatInt(int64(q.Amount), 10),
		PayTo:             g.payTo.String(),
		MaxTimeoutSeconds: int(QuoteLifetime.Seconds()),
		Extra:             extra,
	}
}
