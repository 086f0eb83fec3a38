package trust

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	defaultPage = 50
	// MaxPage is the most rows in a page.
	MaxPage = 200
)

func pageSize(at api.PageQuery) (int, error) {
	if at.Limit < 0 || at.Limit > MaxPage {
		return 0, fault.Invalid.Errorf("limit must be from 1 to %d", MaxPage)
	}
	return cmp.Or(at.Limit, defaultPage), nil
}

// Checks returns a page of a skill's history.
func (s *Service) Checks(ctx context.Context, id string, at api.PageQuery) (page api.Checks, err error) {
	size, err := pageSize(at)
	if err != nil {
		return page, err
	}
	before, err := strconv.ParseInt(cmp.Or(at.Cursor, strconv.Itoa(math.MaxInt32)), 10, 32)
	if err != nil {
		return page, paging.ErrCursor
	}
	var listed bool
	if err := s.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM skills WHERE id = $1)`, id).Scan(&listed); err != nil {
		return page, fmt.Errorf("read %s: %w", id, err)
	}
	if !listed {
		return page, listing.NotFound(id)
	}
	rows, _ := s.DB.Query(ctx, `
		SELECT number, version, status, code, drifted, took_ms, checked_at FROM checks
		WHERE skill = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, id, before, size+1)
	page.Checks, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (c api.Check, err error) {
		err = row.Scan(&c.Number, &c.Version, &c.Status, &c.Code, &c.Drifted, &c.TookMS, &c.At)
		c.Reason = explain(verify.Status(c.Status), replay.Code(c.Code), c.Drifted)
		return c, err
	})
	if err != nil {
		return page, fmt.Errorf("read the checks of %s: %w", id, err)
	}
	if len(page.Checks) > size {
		page.Checks, page.Next = page.Checks[:size], strconv.Itoa(page.Checks[size-1].Number)
	}
	return page, nil
}

// Repairs returns a page of the skills that a repair would help. An empty site means every site.
func (s *Service) Repairs(ctx context.Context, site string, at api.PageQuery) (api.HealthPage, error) {
	const needsRepair = `(failing > 0 OR drift <> '{}') AND NOT moderated AND state <> $4 AND NOT ` + sites.HomeDelisted
	return s.skills(ctx, needsRepair, string(api.SkillWithdrawn), site, at)
}

// Skills returns a page of skills for the operator, removed ones too. An empty state or site means every one.
func (s *Service) Skills(ctx context.Context, state api.SkillState, site string, at api.PageQuery) (api.HealthPage, error) {
	isState := state.ForSale() || state == api.SkillDisabled || state.Removed()
	if state != "" && !isState {
		return api.HealthPage{}, fault.Invalid.Errorf(
			"%q is not a state: give active, unverified, deprecated, disabled, taken_down or withdrawn", state)
	}
	return s.skills(ctx, `$4 IN ('', state)`, string(state), site, at)
}

// Listed is Skills for the public. It leaves out skills that were removed, or whose site was delisted.
func (s *Service) Listed(ctx context.Context, state api.SkillState, site string, at api.PageQuery) (api.HealthPage, error) {
	return s.skills(ctx, `$4 IN ('', state) AND `+catalog.Public, string(state), site, at)
}

// Skill returns one skill for the operator, whatever its state.
func (s *Service) Skill(ctx context.Context, id string) (api.SkillHealth, error) {
	page, err := s.skills(ctx, `id = $4`, id, "", api.PageQuery{})
	if err != nil || len(page.Skills) == 0 {
		return api.SkillHealth{}, cmp.Or(err, listing.NotFound(id))
	}
	return page.Skills[0], nil
}

// skills returns a page of the skills that meet an SQL condition, in which $4 stands for value.
func (s *Service) skills(ctx context.Context, condition, value, site string, at api.PageQuery) (page api.HealthPage, err error) {
	size, err := pageSize(at)
	switch {
	case err != nil:
		return page, err
	case at.Cursor != "" && !skill.ValidID(at.Cursor):
		return page, paging.ErrCursor
	case !utf8.ValidString(site) || strings.ContainsFunc(site, unicode.IsControl):
		return page, fault.Invalid.Errorf("the site is not text")
	}
	rows, _ := s.DB.Query(ctx, `
		SELECT `+catalog.ListingColumns+`, failing, moderated,
			coalesce(status, 'passed'), coalesce(code, ''), coalesce(drifted, false)
		FROM skills LEFT JOIN LATERAL (
			SELECT status, code, drifted FROM checks WHERE skill = skills.id AND checks.version = skills.version
			ORDER BY number DESC LIMIT 1) latest ON true
		WHERE id > $1 AND ($2 = '' OR site = $2) AND `+condition+` ORDER BY id LIMIT $3`,
		// This mode plans the query for its values. A cached, generic plan could not use the index on site.
		pgx.QueryExecModeDescribeExec, at.Cursor, strings.ToLower(strings.TrimSpace(site)), size+1, value)
	page.Skills, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (h api.SkillHealth, err error) {
		var status verify.Status
		var code replay.Code
		var drifted bool
		err = row.Scan(append(catalog.ListingFields(&h.Listing), &h.Failing, &h.Moderated, &status, &code, &drifted)...)
		h.LastFailure = explain(status, code, drifted)
		return h, err
	})
	if err != nil {
		return page, fmt.Errorf("list skills: %w", err)
	}
	if len(page.Skills) > size {
		page.Skills, page.Next = page.Skills[:size], page.Skills[size-1].ID
	}
	return page, nil
}
