package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
)

// CurrentFormat is SQL, on a row of skills, for the N of the wayfare/vN that its current version needs.
// A fingerprint does not count, since [SourceFor] can leave it out.
const CurrentFormat = `coalesce((
	SELECT format FROM versions listed WHERE (listed.skill, listed.number) = (skills.id, skills.version)), 1)`

// RequireReadable refuses to hand a skill in the format numbered needs to a caller that reads only up to reads.
// An older agent shows the message as it is, so the message says what to do.
func RequireReadable(id string, needs, reads int) error {
	if needs <= reads {
		return nil
	}
	return fault.UpgradeRequired.Errorf("%s is in the format %s, and this caller reads only up to %s. %s",
		id, skill.FormatName(needs), skill.FormatName(reads), HowToRead(needs))
}

// HowToRead tells a person or a program how to get skills in a newer format.
func HowToRead(format int) string {
	return fmt.Sprintf("Upgrade Wayfare, or, if your own program reads that format, add ?format=%s to the address",
		skill.FormatName(format))
}

// newestReadable returns the last version of a skill that still stands and that an older agent can run. Its owners
// thus keep the skill that they paid for when a later version needs a newer format.
func (c *Catalog) newestReadable(ctx context.Context, current Goods, reads int) (api.Source, error) {
	older := api.Source{ID: current.ID}
	var yaml []byte
	err := c.DB.QueryRow(ctx, `
		SELECT digest, source FROM versions
		WHERE skill = $1 AND format <= $2 AND purged_at IS NULL AND `+NotWithdrawn+`
			AND number BETWEEN (SELECT founded FROM skills WHERE id = $1) AND (SELECT version FROM skills WHERE id = $1)
		ORDER BY number DESC LIMIT 1`, current.ID, reads).Scan(&older.Digest, &yaml)
	if errors.Is(err, pgx.ErrNoRows) {
		return api.Source{}, RequireReadable(current.ID, current.Format, reads)
	}
	if err != nil {
		return api.Source{}, fmt.Errorf("read an earlier version of %s: %w", current.ID, err)
	}
	older.YAML = string(yaml)
	return SourceFor(older, reads)
}

// SourceFor returns a version as a caller who reads up to the format numbered reads can have it. Nearly every learned
// skill has a fingerprint, which a run at its own site does not use, so one who cannot read that gets the rest.
func SourceFor(source api.Source, reads int) (api.Source, error) {
	if reads >= skill.FormatNumber(skill.NewestFormat) {
		return source, nil
	}
	s, err := skill.Parse([]byte(source.YAML))
	if err != nil {
		return api.Source{}, fmt.Errorf("read %s: %w", source.ID, err)
	}
	if s.Product == nil {
		return source, nil
	}
	plain := s.WithoutProduct()
	yaml, err := plain.Marshal()
	source.Digest, source.YAML = plain.Digest(), string(yaml)
	return source, err
}
