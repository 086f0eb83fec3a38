package custody

import (
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// An Identity is the public half of the key with which a signer signs what it says. That key holds no money, and
// stays the same when the treasury's key changes.
type Identity [ed25519.PublicKeySize]byte

// identityPrefix keeps an identity from being taken for a wallet's address, or a secret for an identity.
const identityPrefix = "signer-"

// ParseIdentity reads an identity as String writes it. Its error does not repeat the text, which may be a secret.
func ParseIdentity(text string) (Identity, error) {
	digits, prefixed := strings.CutPrefix(strings.TrimSpace(text), identityPrefix)
	raw, err := hex.DecodeString(digits)
	if !prefixed || err != nil || len(raw) != len(Identity{}) {
		return Identity{}, fmt.Errorf("a signer's identity is %q and 64 hexadecimal digits", identityPrefix)
	}
	return Identity(raw), nil
}

func (i Identity) String() string { return identityPrefix + hex.EncodeToString(i[:]) }

// IsZero reports whether i is nobody's identity.
func (i Identity) IsZero() bool { return i == Identity{} }

// MarshalText implements encoding.TextMarshaler.
func (i Identity) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Identity) UnmarshalText(text []byte) (err error) {
	*i, err = ParseIdentity(string(text))
	return err
}

// A Domain is a kind of thing that a signer signs. A signature in one domain is worthless in every other.
type Domain string

// message starts with the domain's length, so no domain and body can be read as another pair.
func (d Domain) message(body []byte) []byte {
	return append(fmt.Appendf(nil, "wayfare-signer/v1\n%d %s\n", len(d), d), body...)
}

// Signed is a text with a signer's signature.
type Signed struct {
	// Signer is who claims to have signed. Whoever has pinned an identity checks against that one.
	Signer    Identity `json:"signer"`
	Body      []byte   `json:"body"`
	Signature []byte   `json:"signature"`
}

// An IdentityKey is the private half of an Identity.
type IdentityKey ed25519.PrivateKey

// Identity is the key's public half.
func (k IdentityKey) Identity() Identity { return Identity(k[ed25519.SeedSize:]) }

// Sign signs body for use in one domain.
func (k IdentityKey) Sign(domain Domain, body []byte) Signed {
	return Signed{Signer: k.Identity(), Body: body, Signature: ed25519.Sign(ed25519.PrivateKey(k), domain.message(body))}
}

// ErrNotSigned means that a text does not carry the signature of the signer that was expected.
var ErrNotSigned = errors.New("it does not carry the signature")

// Open returns the body of signed, if i signed it in that domain.
func (i Identity) Open(domain Domain, signed Signed) ([]byte, error) {
	// The zero key has a small order, so anybody could forge its signatures.
	if i.IsZero() || !ed25519.Verify(i[:], domain.message(signed.Body), signed.Signature) {
		return nil, fmt.Errorf("%w of %s", ErrNotSigned, i)
	}
	return signed.Body, nil
}
