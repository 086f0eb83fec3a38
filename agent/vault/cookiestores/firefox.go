package cookiestores

import (
	"context"
	"database/sql"
	"net/url"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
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
		`SELECT host, path, name, value, isSecure, isHttpOnly, expiry, NULL, originAttributes FROM moz_cookies`)
	for _, r := range rows {
		if r.Partitioned = r.partition != ""; r.Partitioned && !cookies.IsOwnPartition(r.Domain, topLevelSite(r.partition)) {
			continue
		}
		if version >= firefoxMilliseconds {
			r.expiry /= 1000
		}
		r.Expires = expiresAt(r.expiry)
		found = append(found, r.Cookie)
	}
	return found, err
}

// onlyPartition matches the attributes of a cookie that is partitioned, in no container, and was not set below another
// site's frame, which would add ",f". An example is ^partitionKey=(https,example.com).
var onlyPartition = lazyregexp.New(`^\^partitionKey=\((https?),([^,()&]+)(?:,\d+)?\)$`)

// topLevelSite is empty for any other attributes.
func topLevelSite(originAttributes string) string {
	attributes, _ := url.QueryUnescape(originAttributes)
	if found := onlyPartition().FindStringSubmatch(attributes); found != nil {
		return found[1] + "://" + found[2]
	}
	return ""
}

// expiresAt converts an expiry, in which zero means none. It keeps the year within what JSON and a header can hold.
func expiresAt(unixSeconds int64) time.Time {
	const year9999 = 253370764800
	if unixSeconds == 0 {
		return time.Time{}
	}
	return time.Unix(min(max(unixSeconds, 1), year9999), 0).UTC()
}
