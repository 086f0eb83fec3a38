package purge

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/listing"
)

// shortestQuote keeps short values, which are in many a sentence by chance, from garbling a reason.
const shortestQuote = 6

// redactReasons takes the purged versions' values out of the reasons that admins gave for their orders on a skill.
// Only a reason given after a version was listed can quote it. An earlier one is left alone, or a
// contributor could edit the log by publishing its words and purging them.
func redactReasons(ctx context.Context, tx pgx.Tx, skillID string, purged []content) error {
	changed, err := adminlog.Redact(ctx, tx, skillID, func(entry adminlog.Entry) (quotes []string) {
		for _, c := range purged {
			if c.Version == 0 || c.Skill != skillID || entry.At.Before(c.createdAt) {
				continue
			}
			for _, v := range c.values {
				if len(v.text) >= shortestQuote && !v.prose && strings.Contains(entry.Reason, v.text) {
					quotes = append(quotes, v.text)
				}
			}
		}
		// One value may be part of another.
		slices.SortFunc(quotes, func(a, b string) int { return len(b) - len(a) })
		return quotes
	})
	if err != nil {
		return err
	}
	return listing.ReplaceReason(ctx, tx, skillID, changed)
}
