package cookiestores

import (
	"context"
	"database/sql"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
)

// From this version of its database, Firefox counts expiry in milliseconds.
const firefoxMilliseconds = 16

// readFirefox leaves out containers, and the cookies that the site got as part of another's page.
func readFirefox(ctx context.Context, db *sql.DB, site string) (found []cookies.Cookie, _ error) {
	var version int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return nil, err
	}
	rows, err := rowsOf(ctx, db, site,
		`SELECT host, path, name, value, isSecure, isHttpOnly, expiry, NULL FROM moz_cookies WHERE originAttributes = ''`)
	for _, r := range rows {
		if version >= firefoxMilliseconds {
			r.expiry /= 1000
		}
		r.Expires = expiresAt(r.expiry)
		found = append(found, r.Cookie)
	}
	return found, err
}

// expiresAt converts an expiry, in which zero means none. It keeps the year within what JSON and a header can hold.
func expiresAt(unixSeconds int64) time.Time {
	const year9999 = 253370764800
	if unixSeconds == 0 {
		return time.Time{}
	}
	return time.Unix(min(max(unixSeconds, 1), year9999), 0).UTC()
}
