package batch

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/agent/home"
)

// A seal encrypts the lines of one journal. Its key is the journal's first line, encrypted with the vault's. Using the
// vault's key for each line would make a journal of thousands slow to read.
type seal struct{ aead cipher.AEAD }

// newSeal also returns the journal's first line.
func newSeal(vaultKey *age.X25519Identity) (s seal, line []byte, _ error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	sealed, err := home.EncryptJSON(key, vaultKey.Recipient())
	if err == nil {
		s, err = sealWith(key)
	}
	return s, asLine(sealed), err
}

func sealIn(firstLine []byte, vaultKey *age.X25519Identity) (seal, error) {
	var key []byte
	if err := home.DecryptJSON(ofLine(firstLine), vaultKey, &key); err != nil {
		return seal{}, err
	}
	return sealWith(key)
}

func sealWith(key []byte) (seal, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return seal{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return seal{aead}, err
}

// close ties a line to its offset in the file. Otherwise losing the line that says a write was sent would go unnoticed.
func (s seal) close(plain []byte, offset int) []byte {
	return asLine(s.aead.Seal(nil, nil, plain, placeAt(offset)))
}

func (s seal) open(line []byte, offset int) ([]byte, error) {
	return s.aead.Open(nil, nil, ofLine(line), placeAt(offset))
}

func placeAt(offset int) []byte { return binary.AppendVarint(nil, int64(offset)) }

func asLine(data []byte) []byte { return append(base64.StdEncoding.AppendEncode(nil, data), '\n') }

// ofLine may return a part of a damaged line, which then fails to decrypt.
func ofLine(line []byte) []byte {
	data, _ := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(line))
	return data
}
