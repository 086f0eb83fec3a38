package purge

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/listing"
)

// minQuoteBytes is the length of the shortest value that is redacted. A shorter one occurs in many sentences by
// coincidence, and replacing it would garble them.
const minQuoteBytes = 6

// redactReasons takes the purged versions' values out of the reasons that admins gave for their orders on a skill. It
// leaves alone a reason that is older than the version, which cannot have quoted it. Otherwise a contributor could edit
// the admin log, by publishing an entry's words and then purging them.
func redactReasons(ctx context.Context, tx pgx.Tx, skillID string, purged []content) error {
	changed, err := adminlog.Redact(ctx, tx, skillID, func(entry adminlog.Entry) (quotes []string) {
		for _, c := range purged {
			if c.Version == 0 || c.Skill != skillID || entry.At.Before(c.createdAt) {
				continue
			}
			for _, v := range c.values {
				if len(v.text) >= minQuoteBytes && !v.prose && strings.Contains(entry.Reason, v.text) {
					quotes = append(quotes, v.text)
				}
			}
		}
		// Replace the longest first, since one value may be part of another.
		slices.SortFunc(quotes, func(a, b string) int { return len(b) - len(a) })
		return quotes
	})
	if err != nil {
		return err
	}
	return listing.ReplaceReason(ctx, tx, skillID, changed)
}
