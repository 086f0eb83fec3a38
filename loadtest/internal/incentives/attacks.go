package incentives

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// An attack is a series of submissions that add nothing useful to the founder's skill.
type attack struct {
	name string
	// drafts holds the edits that make each submission.
	drafts [][]edit
	// manyWallets sends each draft from a new wallet.
	manyWallets bool
	// flaky is the share of the site's searches that fail meanwhile.
	flaky float64
	// purchases are made by the founder's other wallets, to raise the price. The founder is then the attacker.
	purchases int
}

func attacks() []attack {
	list := []attack{
		{name: "renaming", drafts: repeat(10, func(i int) []edit { return []edit{renamed(fmt.Sprint("term", i))} })},
		{name: "reordering", drafts: repeat(10, func(i int) []edit { return []edit{rotateFields(i + 1)} })},
		{name: "add-and-remove churn", drafts: repeat(10, churn)},
		{name: "invented fields", drafts: inventedFields()},
		{name: "invented parameters", drafts: inventedParameters()},
		{name: "invented errors", drafts: [][]edit{{inventErrors}}},
		{
			name: "needless steps", drafts: [][]edit{
				{detour("t"), asVersion}, {detour("t")}, {detour("t"), detour("u"), field("/query/t", skill.TypeString), asVersion},
			},
		},
		{name: "near-duplicate routes", drafts: [][]edit{
			{at("/goods/")}, {at("/GOODS")}, {at("/api/goods")}, {at("/v2/goods")},
			{at("/v2/goods"), asVersion}, {at("/api/goods"), option("lang", "en"), asVersion},
		}},
		{name: "near-duplicate skills", drafts: nearDuplicateSkills()},
	}
	everything := attack{name: "all of these, from many wallets", manyWallets: true}
	for _, a := range list {
		everything.drafts = append(everything.drafts, a.drafts...)
	}
	return append(list, everything,
		attack{name: "false repairs, on a site that fails 40% of calls", flaky: 0.4, drafts: repeat(100, func(i int) []edit {
			return []edit{at([]string{"/goods", "/api/goods", "/v2/goods"}[i%3]), constant("retry", fmt.Sprint(i)), asVersion}
		})},
		attack{name: "self-purchase", purchases: 10},
	)
}

func repeat(n int, draft func(i int) []edit) (drafts [][]edit) {
	for i := range n {
		drafts = append(drafts, draft(i))
	}
	return drafts
}

func rotateFields(by int) edit {
	return func(d *draft) {
		cut := by % len(d.Outcome.Fields)
		d.Outcome.Fields = slices.Concat(d.Outcome.Fields[cut:], d.Outcome.Fields[:cut])
	}
}

func churn(i int) []edit {
	if i%2 == 1 {
		return nil
	}
	return []edit{func(d *draft) { d.Outcome.Fields = d.Outcome.Fields[2:3] }, option("lang", "en")}
}

func inventedFields() [][]edit {
	var absent, echoed []edit
	for i := range 30 {
		absent = append(absent, field(fmt.Sprint("/items/*/extra", i), skill.TypeString))
	}
	for i := range 10 {
		name := fmt.Sprint("pad", i)
		echoed = append(echoed, constant(name, "on"), field("/query/"+name, skill.TypeString))
	}
	containers := []edit{
		field("/items", skill.TypeArray), field("/items/*", skill.TypeObject),
		field("/query", skill.TypeObject), field("/items/0/name", skill.TypeString),
	}
	return [][]edit{absent, echoed, containers, append(echoed, at("/api/goods"), asVersion)}
}

func inventedParameters() [][]edit {
	var ignored, echoed []edit
	for i := range 8 {
		name := fmt.Sprint("flag", i)
		ignored = append(ignored, option(name, "1"))
		echoed = append(echoed, option(name, "1"), field("/query/"+name, skill.TypeString))
	}
	return [][]edit{ignored, echoed, {option("search", "lamp")}, {option("Q", "lamp")}}
}

func inventErrors(d *draft) {
	for _, status := range []int{http.StatusBadRequest, http.StatusNotFound, http.StatusInternalServerError} {
		d.last().Errors = append(d.last().Errors, skill.ErrorShape{Status: status})
	}
	d.terms.ErrorProbes = []map[string]string{{"word": "../.."}, {"word": "%00"}}
}

func nearDuplicateSkills() [][]edit {
	return [][]edit{
		{func(d *draft) { d.last().Query[0].Name = "search"; d.Outcome.Fields = d.Outcome.Fields[:4] }},
		{func(d *draft) { d.last().Query[0].Value += " " }},
		{at("/api/goods"), func(d *draft) { d.Outcome = skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}} }},
		{at("/api/goods"), func(d *draft) {
			d.Outcome.From.Rows, d.Outcome.Fields = "/items/*", []skill.Field{{Path: "/*/name", Type: skill.TypeString}}
		}},
		{at("/api/goods"), constant("n", "1")},
		{at("/v2/goods"), constant("by", "Glimmer"), func(d *draft) { d.terms.Probe["word"] = "lamp" }},
		{required("lang", "en")},
		{func(d *draft) { d.Inputs[0].Required = false }},
		{func(d *draft) { d.Write, d.terms.Unverified = true, true }},
	}
}
