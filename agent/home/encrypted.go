package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"filippo.io/age"
)

// EncryptJSON returns a value's JSON, encrypted with age.
func EncryptJSON[T any](value T, to age.Recipient) ([]byte, error) {
	var sealed bytes.Buffer
	plain, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(plain).Encode(value), plain.Close())
	return sealed.Bytes(), err
}

// DecryptJSON reverses EncryptJSON.
func DecryptJSON[T any](sealed []byte, key age.Identity, into *T) error {
	plain, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(plain)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
