package cookiestores

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha1" //nolint:gosec // Chromium derives its key with it.
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/syskey"
)

const (
	// From this version of its database, Chromium puts a hash of the domain before each value.
	chromiumHashesDomain = 24
	// Chromium counts microseconds from 1601.
	secondsBefore1970 = 11644473600
)

// keys gives the AES key of a scheme, such as v10, with which an encrypted value begins.
type keys func(scheme string) ([]byte, error)

func chromiumKeys(path string) keys {
	browser := "Chromium"
	if lower := strings.ToLower(path); strings.Contains(lower, "google-chrome") || strings.Contains(lower, "google/chrome") {
		browser = "Chrome"
	}
	password := sync.OnceValues(func() (string, error) { return syskey.BrowserPassword(browser) })
	return func(scheme string) ([]byte, error) {
		rounds := 1
		switch {
		case runtime.GOOS == "windows" || scheme != "v10" && scheme != "v11":
			return nil, errors.New("only the browser itself can decrypt these cookies: export a cookies.txt from it, " +
				"or use Firefox")
		case runtime.GOOS == "darwin":
			rounds = 1003
		case scheme == "v10":
			// With no keyring, Chromium uses this fixed password.
			return derive("peanuts", rounds)
		}
		secret, err := password()
		if err != nil {
			return nil, fmt.Errorf("get %s's key from the system keyring: %w; a cookies.txt needs none", browser, err)
		}
		return derive(secret, rounds)
	}
}

func derive(password string, rounds int) ([]byte, error) {
	return pbkdf2.Key(sha1.New, password, []byte("saltysalt"), rounds, aes.BlockSize)
}

// readChromium leaves out the cookies that the site got as part of another's page.
func readChromium(ctx context.Context, db *sql.DB, site string, keyOf keys) (found []cookies.Cookie, _ error) {
	var version int
	if err := db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'version'`).Scan(&version); err != nil {
		return nil, err
	}
	rows, err := rowsOf(ctx, db, site, `
		SELECT host_key, path, name, value, is_secure, is_httponly, expires_utc, CAST(encrypted_value AS BLOB)
		FROM cookies WHERE top_frame_site_key = ''`)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if len(r.encrypted) > 0 {
			if r.Value, err = decrypt(r, version, keyOf); err != nil {
				return nil, err
			}
		}
		if r.expiry != 0 {
			r.Expires = expiresAt(r.expiry/1e6 - secondsBefore1970)
		}
		found = append(found, r.Cookie)
	}
	return found, nil
}

func decrypt(r row, version int, keyOf keys) (string, error) {
	const schemeBytes = 3
	wrongKey := errors.New("the browser's key does not decrypt its cookies: export a cookies.txt from it")
	key, err := keyOf(string(r.encrypted[:min(len(r.encrypted), schemeBytes)]))
	if err != nil {
		return "", err
	}
	sealed := r.encrypted[schemeBytes:]
	block, err := aes.NewCipher(key)
	if err != nil || len(sealed) == 0 || len(sealed)%aes.BlockSize != 0 {
		return "", wrongKey
	}
	plain := make([]byte, len(sealed))
	cipher.NewCBCDecrypter(block, bytes.Repeat([]byte{' '}, aes.BlockSize)).CryptBlocks(plain, sealed)
	padding := plain[len(plain)-1]
	plain, ok := bytes.CutSuffix(plain, bytes.Repeat([]byte{padding}, int(padding)))
	if hash := sha256.Sum256([]byte(r.Domain)); ok && version >= chromiumHashesDomain {
		plain, ok = bytes.CutPrefix(plain, hash[:])
	}
	if !ok || padding == 0 || !utf8.Valid(plain) {
		return "", wrongKey
	}
	return string(plain), nil
}
