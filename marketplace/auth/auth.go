// Package auth says who is calling: the wallet that signed a request, the wallet behind an API key, or the person
// who is signed in to the console. An admin is a wallet that the operator has named.
//
// There are no passwords. A key, a session and a sign-in link are random secrets, and only their hashes are stored.
package auth

import (
	"crypto/sha256"
	"encoding/hex"
)

// hashSecret needs no salt or stretching, since a secret is 130 random bits.
func hashSecret(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return hash[:]
}

// ScopedID combines an id that a caller chose with the wallet or key that owns it, so that two owners' ids never
// collide. For example, anybody can sign a quote that they have seen, and must not thereby get its first signer's answer.
func ScopedID(owner, id string) string {
	hash := sha256.Sum256([]byte(owner + " " + id))
	return hex.EncodeToString(hash[:16])
}
