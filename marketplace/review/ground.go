package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/travel"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/ground"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// whyNotOnGround returns the reason why a skill that signs in or writes cannot be tried on a ground, or nothing.
func (svc *Service) whyNotOnGround(ctx context.Context, s *skill.Skill, request api.PublishRequest) (string, error) {
	origin := travel.Home(s).Origin
	hasLogins, err := grounds.HasLogins(ctx, svc.DB, origin)
	if err != nil {
		return "", fmt.Errorf("look for a ground at %s: %w", origin, err)
	}
	switch unfit := ground.CheckSkill(s); {
	case !hasLogins:
		return origin + " is no proving ground with logins", nil
	case unfit != nil:
		return unfit.Error(), nil //nolint:nilerr // It is the reason that was asked for, and no failure.
	case effects.MayWrite(s) && !verify.MayBeSearch(s) && request.ReadBack == nil:
		return "a write needs a read-back, which is a page or a listed skill that shows it", nil
	}
	return "", nil
}

// checkReadBack refuses a plan that could prove nothing, or that holds what must not be stored.
func (svc *Service) checkReadBack(ctx context.Context, s *skill.Skill, probe map[string]string, plan readback.Plan) error {
	if !effects.MayWrite(s) {
		return fault.Invalid.Errorf("the skill only reads, so it takes no read-back")
	}
	if err := plan.Check(probe); err != nil {
		return fault.Invalid.Errorf("%v", err)
	}
	if len(plan.Page) > maxProbeBytes {
		return fault.Invalid.Errorf("the read-back's page has at most %d bytes", maxProbeBytes)
	}
	page := map[string]string{"page": plan.Page}
	for _, values := range []map[string]string{page, plan.Inputs, plan.SetupInputs} {
		if errs, _ := scan.Skill(s, values); len(errs) > 0 {
			return fault.Invalid.Errorf("in the read-back, %s", strings.Join(errs, "; "))
		}
	}
	if err := svc.checkHelper(ctx, s, plan.Skill, plan.Inputs, "read"); err != nil {
		return err
	}
	return svc.checkHelper(ctx, s, plan.Setup, plan.SetupInputs, "write")
}

// checkHelper requires a skill of the same origin. A ground's owner could otherwise have any listed skill sent to its
// own server, and read there what an install sells.
func (svc *Service) checkHelper(ctx context.Context, s *skill.Skill, id string, inputs map[string]string, effect string) error {
	if id == "" {
		return nil
	}
	var helper skill.Skill
	err := svc.DB.QueryRow(ctx, `SELECT inputs FROM skills WHERE id = $1 AND origin = $2 AND runnable AND for_sale AND writes = $3`,
		id, api.CanonicalOrigin(travel.Home(s).Origin), effect == "write").Scan(&helper.Inputs)
	if errors.Is(err, pgx.ErrNoRows) {
		return fault.Invalid.Errorf("the read-back needs %s to be a verified %s of the same ground", id, effect)
	}
	if err != nil {
		return fmt.Errorf("look for %s: %w", id, err)
	}
	if err := checkProbe(&helper, inputs); err != nil {
		return fault.Invalid.Errorf("for %s, %v", id, err)
	}
	return nil
}
