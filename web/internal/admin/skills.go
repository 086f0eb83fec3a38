package admin

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

var (
	skillStates = []string{string(api.SkillActive), string(api.SkillUnverified), string(api.SkillDeprecated), string(api.SkillDisabled), string(api.SkillTakenDown), string(api.SkillWithdrawn)}
	moderations = []string{string(trust.Deprecate), string(trust.Disable), string(trust.TakeDown), string(trust.Restore)}
)

func skills(v *page.Visit) (page.Answer, error) {
	site, state := v.Query("site"), v.Query("state")
	found, err := v.Trust.Skills(v.Context(), api.SkillState(state), site, api.PageQuery{Cursor: v.After()})
	return page.Show("Moderation", skillsPage(site, state, found), err)
}

func showSkill(v *page.Visit) (page.Answer, error) {
	id := v.Path("id")
	found, noSkill := v.Trust.Skill(v.Context(), id)
	log, noLog := logOf(v, id)
	return page.Show(cmp.Or(found.Name, id), skillPage(found, log), errors.Join(noSkill, noLog))
}

func purgeVersions(v *page.Visit) (page.Answer, error) {
	request := api.PurgeRequest{Skill: v.Path("id"), DryRun: v.Field("step") != "purge"}
	if text := v.Field("versions"); text != "all" {
		for part := range strings.SplitSeq(text, ",") {
			number, err := strconv.Atoi(strings.TrimSpace(part))
			if err != nil {
				return page.Answer{}, fault.Invalid.Errorf("give the versions as numbers with commas between them, or as all")
			}
			request.Versions = append(request.Versions, number)
		}
	}
	done, err := v.Purges.ByAdmin(v.Context(), by(v), request)
	return page.Show("Purge", ui.PurgeReport(done, func(kept api.Copy) string {
		if kept.Version == 0 {
			return "Purging all of that skill takes it too."
		}
		return "It can be purged too, on that skill's page."
	}), err)
}

func moderate(v *page.Visit) (page.Answer, error) {
	id, admin := v.Path("id"), by(v)
	order := trust.Order{Action: trust.Action(v.Field("action")), Skill: id, Reason: admin.Reason, Actor: admin.Actor}
	return page.Done(ui.Path(skillsPath, id), "The order was carried out.", v.Trust.Moderate(v.Context(), order))
}
