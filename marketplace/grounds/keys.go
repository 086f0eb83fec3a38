package grounds

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/wayfare-market/wayfare/verify/ground"
)

// Keys are the secrets under which logins are sealed. The first seals, and any may open, so that one can be replaced.
type Keys [][]byte

var errNoKey = errors.New("none of the ground keys opens its logins")

// cipherOf derives a key for one origin, so that sealed logins which are copied to another row do not open.
func cipherOf(secret []byte, origin string) cipher.AEAD {
	// None of these fails for a key of 32 bytes.
	key, _ := hkdf.Key(sha256.New, secret, nil, "ground logins of "+origin, 32)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// seal binds the logins to their door, so that whoever can write to the database cannot send them elsewhere.
func (k Keys) seal(g *ground.Ground) []byte {
	plain, _ := json.Marshal(g.Logins) // Strings always encode.
	door, _ := json.Marshal(g.Door)
	return cipherOf(k[0], g.Origin).Seal(nil, nil, plain, door)
}

// open fills in the logins of g. outdated is set if they were sealed under another key than the first.
func (k Keys) open(g *ground.Ground, sealed []byte) (outdated bool, _ error) {
	door, _ := json.Marshal(g.Door) // Strings always encode.
	for i, secret := range k {
		if plain, err := cipherOf(secret, g.Origin).Open(nil, nil, sealed, door); err == nil {
			return i > 0, json.Unmarshal(plain, &g.Logins)
		}
	}
	return false, errNoKey
}
