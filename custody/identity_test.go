package custody_test

import (
	"crypto/ed25519"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
)

func newIdentityKey(t *testing.T) custody.IdentityKey {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	return custody.IdentityKey(key)
}

func TestASignatureHoldsOnlyForItsSignerDomainAndBody(t *testing.T) {
	key, other := newIdentityKey(t), newIdentityKey(t)
	signed := key.Sign("head", []byte("a\nb"))
	body, err := key.Identity().Open("head", signed)
	require.NoError(t, err)
	require.Equal(t, "a\nb", string(body))

	refuse := func(identity custody.Identity, domain custody.Domain, signed custody.Signed) {
		t.Helper()
		_, err := identity.Open(domain, signed)
		require.ErrorIs(t, err, custody.ErrNotSigned)
	}
	refuse(other.Identity(), "head", signed)
	refuse(key.Identity(), custody.StatementDomain, signed)
	refuse(key.Identity(), "head\na", custody.Signed{Body: []byte("b"), Signature: signed.Signature})
	refuse(key.Identity(), "head", custody.Signed{Body: []byte("a\nc"), Signature: signed.Signature})
	refuse(key.Identity(), "head", custody.Signed{Body: signed.Body})
	// About one body in four would pass with the zero key and the zero signature.
	for body := range byte(64) {
		refuse(custody.Identity{}, "head", custody.Signed{Body: []byte{body}, Signature: make([]byte, ed25519.SignatureSize)})
	}
}

func TestAnIdentityIsReadOnlyAsItIsWritten(t *testing.T) {
	identity := newIdentityKey(t).Identity()
	read, err := custody.ParseIdentity(identity.String() + "\n")
	require.NoError(t, err)
	require.Equal(t, identity, read)
	text := identity.String()
	for _, wrong := range []string{"", text[len("signer-"):], text[:len(text)-2], text + "00"} {
		_, err := custody.ParseIdentity(wrong)
		require.Error(t, err, wrong)
	}
}
