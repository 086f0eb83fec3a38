package gate

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// QuoteLifetime is how long a quote may be claimed.
const QuoteLifetime = 120 * time.Second

// A quote is a price for one request. The buyer carries it, under the seller's HMAC, so that an unpaid request
// needs no write to the store.
type quote struct {
	quoteFields
	// charge follows the fields in the token, unless it is zero.
	charge NetworkCharge
	token  string
	// payTo is not in the token, but the token's HMAC covers it.
	payTo chain.Address
}

type quoteFields struct {
	Amount      usdc.Amount
	ExpiresUnix int64
	Request     [sha256.Size]byte
	Nonce       [16]byte
}

var quoteEncoding = base64.RawURLEncoding.Strict()

func (g *Gate) newQuote(payTo chain.Address, price Price, request [sha256.Size]byte) quote {
	fields := quoteFields{Amount: price.net(), ExpiresUnix: g.config.Now().Add(QuoteLifetime).Unix(), Request: request}
	_, _ = rand.Read(fields.Nonce[:])
	// Fields of a fixed size always encode.
	raw, _ := binary.Append(nil, binary.BigEndian, fields)
	if price.Charge != (NetworkCharge{}) {
		raw, _ = binary.Append(raw, binary.BigEndian, price.Charge)
	}
	token := quoteEncoding.EncodeToString(slices.Concat(raw, g.sign(g.config.QuoteKeys[0], raw, payTo)))
	return quote{fields, price.Charge, token, payTo}
}

// openQuote returns the quote in token if this seller signed it, for any of its wallets.
func (g *Gate) openQuote(ctx context.Context, token string) (_ quote, signed bool, _ error) {
	var fields quoteFields
	var charge NetworkCharge
	raw, err := quoteEncoding.DecodeString(token)
	size := len(raw) - sha256.Size
	hasCharge := size == binary.Size(fields)+binary.Size(charge)
	if err != nil || size != binary.Size(fields) && !hasCharge {
		return quote{}, false, nil //nolint:nilerr // A token that does not decode is one that this seller did not sign.
	}
	payTo, err := g.findPayee(ctx, func(payTo chain.Address) bool {
		return slices.ContainsFunc(g.config.QuoteKeys, func(key []byte) bool {
			return hmac.Equal(raw[size:], g.sign(key, raw[:size], payTo))
		})
	})
	if err != nil {
		return quote{}, false, err
	}
	read, err := binary.Decode(raw, binary.BigEndian, &fields)
	if err == nil && hasCharge {
		_, err = binary.Decode(raw[read:], binary.BigEndian, &charge)
	}
	// The decoder skips line breaks, so the token is encoded again. Otherwise one quote could have many ids.
	return quote{fields, charge, quoteEncoding.EncodeToString(raw), payTo}, !payTo.IsZero() && err == nil, nil
}

// sign covers the payee, the network and the public URL too. If two sellers share a key, neither accepts the
// other's quotes.
func (g *Gate) sign(key, fields []byte, payTo chain.Address) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(slices.Concat(fields, payTo.Bytes(), []byte(g.config.Chain.ID()+" "+g.config.PublicURL)))
	return mac.Sum(nil)
}

// id is the hash of the quote's token. It can be public, for example as a transaction's memo: collecting the
// purchase takes the token itself, which somebody who reads the chain does not learn.
func (q quote) id() string {
	hash := sha256.Sum256([]byte(q.token))
	return hex.EncodeToString(hash[:16])
}

func (q quote) expires() time.Time { return time.Unix(q.ExpiresUnix, 0) }

// describe is q as the network is told of it.
func (g *Gate) describe(q quote) chain.Quote {
	return chain.Quote{
		ID: q.id(), Token: q.token, PayTo: q.payTo, Amount: q.transferred(),
		IssuedAt: q.expires().Add(-QuoteLifetime), Lifetime: QuoteLifetime,
	}
}
