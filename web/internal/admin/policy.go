package admin

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) showPolicy(r *page.Request) (page.Answer, error) {
	before, badCursor := r.Before()
	current, noPolicy := p.Policies.Latest(r.Context())
	revisions, noHistory := p.Policies.History(r.Context(), int(before), paging.Limit)
	history := paging.Of(revisions, func(last policy.Revision) string { return strconv.Itoa(last.Version) })
	return page.Show("Policy", policyPage(current, history), errors.Join(badCursor, noPolicy, noHistory))
}

func (p Pages) editPolicy(r *page.Request) (page.Answer, error) {
	base, err := strconv.Atoi(r.Field("version"))
	if err != nil || base < 1 {
		return page.Answer{}, fault.Invalid.Errorf("the form does not say which version it edits; load the page again")
	}
	admin := by(r)
	edit := policy.Edit{Actor: admin.Actor, Reason: admin.Reason, Base: base}
	for _, setting := range keyvalue.List(policy.Default()) {
		if r.HTTP.PostForm.Has(setting.Key) {
			edit.Set = append(edit.Set, keyvalue.Pair{Key: setting.Key, Value: r.Field(setting.Key)})
		}
	}
	made, err := p.Policies.Edit(r.Context(), edit)
	if len(made.Changes) == 0 {
		return page.Done(policyPath, "Nothing changed.", err)
	}
	return page.Done(policyPath, fmt.Sprintf("Version %d is in force.", made.Version), err)
}

// A group is the settings whose keys share a prefix, such as "payouts.".
type group struct {
	name     string
	settings []keyvalue.Pair
}

// groups puts the settings that have no group first.
func groups(p policy.Policy) []group {
	all := []group{{name: "general"}}
	for _, setting := range keyvalue.List(p) {
		at := 0
		if name, _, nested := strings.Cut(setting.Key, "."); nested {
			if all[len(all)-1].name != name {
				all = append(all, group{name: name})
			}
			at = len(all) - 1
		}
		all[at].settings = append(all[at].settings, setting)
	}
	return all
}
