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

// policies has no cache yet, so it shows an edit at once.
func policies(v *page.Visit) *policy.Store { return policy.NewStore(v.DB, v.Now) }

func showPolicy(v *page.Visit) (page.Answer, error) {
	before, badCursor := v.Before()
	current, noPolicy := policies(v).Current(v.Context())
	revisions, noHistory := policies(v).History(v.Context(), int(before), paging.Limit)
	history := paging.Of(revisions, func(last policy.Revision) string { return strconv.Itoa(last.Version) })
	return page.Show("Policy", policyPage(current, history), errors.Join(badCursor, noPolicy, noHistory))
}

func editPolicy(v *page.Visit) (page.Answer, error) {
	base, err := strconv.Atoi(v.Field("version"))
	if err != nil || base < 1 {
		return page.Answer{}, fault.Invalid.Errorf("the form does not say which version it edits; load the page again")
	}
	admin := by(v)
	edit := policy.Edit{Actor: admin.Actor, Reason: admin.Reason, Base: base}
	for _, setting := range keyvalue.List(policy.Default()) {
		if v.Request.PostForm.Has(setting.Key) {
			edit.Set = append(edit.Set, keyvalue.Pair{Key: setting.Key, Value: v.Field(setting.Key)})
		}
	}
	made, err := policies(v).Edit(v.Context(), edit)
	if len(made.Changes) == 0 {
		return page.Done(policyPath, "Nothing changed.", err)
	}
	return page.Done(policyPath, fmt.Sprintf("Version %d is in force.", made.Version), err)
}

// A group is the settings whose keys begin alike.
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
