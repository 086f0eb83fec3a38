// Package probesig lets a site tell the market's own requests from those of agents.
// A signature holds for one method, host, path and query, and for about a minute.
package probesig

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mr-tron/base58"
)

// Header holds the time of signing in Unix seconds, a dot, and the signature in base64url.
const Header = "Wayfare-Probe"

// tolerance is how far the time of signing may be from the checker's clock, either way.
const tolerance = time.Minute

// A Signer signs the market's requests.
type Signer struct{ key ed25519.PrivateKey }

// NewSigner derives a key from secret, which neither the key nor its signatures reveal.
func NewSigner(secret []byte) Signer {
	seed := hmac.New(sha256.New, secret)
	seed.Write([]byte("wayfare probe key v1"))
	return Signer{ed25519.NewKeyFromSeed(seed.Sum(nil))}
}

// PublicKey is what Verify takes, in base58.
func (s Signer) PublicKey() string { return base58.Encode(s.key[ed25519.SeedSize:]) }

// Transport signs each request that it passes to next.
func (s Signer) Transport(next http.RoundTripper, now func() time.Time) http.RoundTripper {
	return transport{s, next, now}
}

type transport struct {
	Signer
	next http.RoundTripper
	now  func() time.Time
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r, at := r.Clone(r.Context()), t.now().Unix()
	// The signature covers the host that is dialled, and not the Host header. So no site ever receives a signature that
	// it could use at another.
	signature := ed25519.Sign(t.key, message(r, r.URL.Host, at))
	r.Header.Set(Header, fmt.Sprintf("%d.%s", at, base64.RawURLEncoding.EncodeToString(signature)))
	return t.next.RoundTrip(r)
}

// Verify reports whether the market with publicKey has just signed r for host. Give it the
// site's own public host, with any port, and never r.Host, which the caller chooses.
func Verify(r *http.Request, publicKey, host string, now time.Time) bool {
	seconds, encoded, _ := strings.Cut(r.Header.Get(Header), ".")
	at, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || now.Sub(time.Unix(at, 0)).Abs() > tolerance {
		return false
	}
	key, err := base58.Decode(publicKey)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return false
	}
	signature, err := base64.RawURLEncoding.DecodeString(encoded)
	return err == nil && ed25519.Verify(key, message(r, host, at), signature)
}

func message(r *http.Request, host string, at int64) []byte {
	host = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(host), ":443"), ":80")
	return fmt.Appendf(nil, "wayfare probe v1\n%d\n%s\n%s\n%s", at, r.Method, host, r.URL.RequestURI())
}
