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
	skillStates = []string{string(api.SkillActive), string(api.SkillUnverified), string(api.SkillDeprecated),
		string(api.SkillDisabled), string(api.SkillTakenDown), string(api.SkillWithdrawn)}
	moderations = []string{string(trust.Deprecate), string(trust.Disable), string(trust.TakeDown), string(trust.Restore)}
)

func (p Pages) skills(r *page.Request) (page.Answer, error) {
	site, state := r.Query("site"), r.Query("state")
	found, err := p.Trust.Skills(r.Context(), api.SkillState(state), site, api.PageQuery{Cursor: r.After()})
	return page.Show("Moderation", skillsPage(site, state, found), err)
}

func (p Pages) showSkill(r *page.Request) (page.Answer, error) {
	id := r.Path("id")
	found, noSkill := p.Trust.Skill(r.Context(), id)
	log, noLog := p.logOf(r, id)
	return page.Show(cmp.Or(found.Name, id), skillPage(found, log), errors.Join(noSkill, noLog))
}

func (p Pages) purgeVersions(r *page.Request) (page.Answer, error) {
	request := api.PurgeRequest{Skill: r.Path("id"), DryRun: r.Field("step") != "purge"}
	if text := r.Field("versions"); text != "all" {
		for part := range strings.SplitSeq(text, ",") {
			number, err := strconv.Atoi(strings.TrimSpace(part))
			if err != nil {
				return page.Answer{}, fault.Invalid.Errorf("give the versions as numbers with commas between them, or as all")
			}
			request.Versions = append(request.Versions, number)
		}
	}
	done, err := p.Purges.ByAdmin(r.Context(), by(r), request)
	return page.Show("Purge", ui.PurgeReport(done, func(kept api.Copy) string {
		if kept.Version == 0 {
			return "Purging all of that skill takes it too."
		}
		return "It can be purged too, on that skill's page."
	}), err)
}

func (p Pages) moderate(r *page.Request) (page.Answer, error) {
	id, admin := r.Path("id"), by(r)
	order := trust.Order{Action: trust.Action(r.Field("action")), Skill: id, Reason: admin.Reason, Actor: admin.Actor}
	return page.Done(ui.Path(skillsPath, id), "The order was carried out.", p.Trust.Moderate(r.Context(), order))
}
