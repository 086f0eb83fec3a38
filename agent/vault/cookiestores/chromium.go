package cookiestores

import (
	"bytes"
	"cmp"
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
	// From this one, it notes whether a partitioned cookie was set below another site's frame.
	chromiumNotesAncestors = 23
	// Chromium counts microseconds from 1601.
	secondsBefore1970 = 11644473600
)

// keys gives the AES key of a scheme, such as v10, with which an encrypted value begins.
type keys func(scheme string) ([]byte, error)

// chromiumKeys has the keys of each store. A machine whose desktop was changed may have an old password in one.
func chromiumKeys(path string) (all []keys) {
	browser := "Chromium"
	if lower := strings.ToLower(path); strings.Contains(lower, "google-chrome") || strings.Contains(lower, "google/chrome") {
		browser = "Chrome"
	}
	for _, store := range syskey.BrowserStores() {
		all = append(all, keysFrom(sync.OnceValues(func() (string, error) {
			password, err := store.Password(browser)
			if err != nil {
				err = fmt.Errorf("get %s's key from %s: %w; a cookies.txt needs none", browser, store.Name, err)
			}
			return password, err
		})))
	}
	return all
}

func keysFrom(password func() (string, error)) keys {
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
			return nil, err
		}
		return derive(secret, rounds)
	}
}

func derive(password string, rounds int) ([]byte, error) {
	return pbkdf2.Key(sha1.New, password, []byte("saltysalt"), rounds, aes.BlockSize)
}

// readChromium leaves out the cookies that the site got as part of another's page.
func readChromium(ctx context.Context, db *sql.DB, site string, stores []keys) (found []cookies.Cookie, _ error) {
	var version int
	if err := db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'version'`).Scan(&version); err != nil {
		return nil, err
	}
	query := `SELECT host_key, path, name, value, is_secure, is_httponly, expires_utc, CAST(encrypted_value AS BLOB),
		top_frame_site_key FROM cookies`
	if version >= chromiumNotesAncestors {
		query += ` WHERE top_frame_site_key = '' OR NOT has_cross_site_ancestor`
	}
	rows, err := rowsOf(ctx, db, site, query)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		if r.Partitioned = r.partition != ""; r.Partitioned && !cookies.IsOwnPartition(r.Domain, r.partition) {
			continue
		}
		if len(r.encrypted) > 0 {
			if r.Value, err = decryptWithAny(r, version, stores); err != nil {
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

// decryptWithAny asks a store only if those before it have failed, and returns the error of the likeliest.
func decryptWithAny(r row, version int, stores []keys) (_ string, first error) {
	for _, keyOf := range stores {
		value, err := decrypt(r, version, keyOf)
		if err == nil {
			return value, nil
		}
		first = cmp.Or(first, err)
	}
	return "", first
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
