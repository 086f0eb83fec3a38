package admin

import (
	"cmp"
	"errors"

	"github.com/wayfare-market/wayfare/internal/market/trust"
	"github.com/wayfare-market/wayfare/marketplace/api"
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

func moderate(v *page.Visit) (page.Answer, error) {
	id, admin := v.Path("id"), by(v)
	order := trust.Order{Action: trust.Action(v.Field("action")), Skill: id, Reason: admin.Reason, Actor: admin.Actor}
	return page.Done(ui.Path(skillsPath, id), "The order was carried out.", v.Trust.Moderate(v.Context(), order))
}
