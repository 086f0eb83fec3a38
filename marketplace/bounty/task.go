package bounty

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

const (
	minDummies, maxDummies = 5, 20
	maxInputs              = 10
	maxTextBytes           = 500
)

// firstPage validates a request, and returns a skill that reads the page where its task starts. The market can then
// scan and probe a bounty with the same code as a skill.
func firstPage(request api.BountyRequest) (page *skill.Skill, err error) {
	intent := words.Squeeze(request.Intent)
	if !isLine(intent) || !isLine(request.URL) {
		return page, fault.Invalid.Errorf("give a URL and an intent, each a line of up to %d bytes", maxTextBytes)
	}
	if err := checkDummies(request.Dummies); err != nil {
		return page, err
	}
	step, err := firstStep(request.URL, request.Dummies[0])
	if err != nil {
		return page, err
	}
	page = &skill.Skill{
		Format: skill.Format, ID: "bounty", Name: "bounty", Description: intent,
		Steps: []skill.Step{step}, Outcome: skill.Outcome{As: skill.AsPage, From: skill.Selector{In: skill.HTML}},
	}
	for _, name := range inputNames(request.Dummies[0]) {
		page.Inputs = append(page.Inputs, skill.Input{Name: name, Type: skill.TypeString})
	}
	if page.Site, err = skill.SiteOf(step.Origin); err == nil {
		err = page.Validate()
	}
	if err != nil {
		return page, fault.Invalid.Errorf("no skill could have this URL and these inputs: %v", err)
	}
	if effects.MayWrite(page) {
		return page, fault.Invalid.Errorf("the URL looks like one that changes something, and a bounty is only for a read")
	}
	for i, dummy := range request.Dummies {
		if errs, _ := scan.Skill(page, dummy); len(errs) > 0 {
			return page, fault.Invalid.Errorf("a bounty is public, and with dummy %d it would not be safe to publish: %s",
				i+1, strings.Join(errs, "; "))
		}
	}
	return page, checkExpected(page, request)
}

func isLine(text string) bool {
	isText := utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
	return isText && strings.TrimSpace(text) != "" && len(text) <= maxTextBytes
}

func inputNames(inputs map[string]string) []string { return slices.Sorted(maps.Keys(inputs)) }

func checkDummies(dummies []map[string]string) error {
	if len(dummies) < minDummies || len(dummies) > maxDummies {
		return fault.Invalid.Errorf("give %d to %d dummy inputs, not %d", minDummies, maxDummies, len(dummies))
	}
	names := inputNames(dummies[0])
	if len(names) == 0 || len(names) > maxInputs {
		return fault.Invalid.Errorf("a bounty's task takes 1 to %d inputs", maxInputs)
	}
	for i, dummy := range dummies {
		if !slices.Equal(inputNames(dummy), names) {
			return fault.Invalid.Errorf("dummy %d names other inputs than the first", i+1)
		}
		if slices.ContainsFunc(names, func(name string) bool { return !isLine(dummy[name]) }) {
			return fault.Invalid.Errorf("each value of dummy %d must be a line of up to %d bytes", i+1, maxTextBytes)
		}
		alike := func(other map[string]string) bool {
			return maps.EqualFunc(dummy, other, func(a, b string) bool { return words.Fold(a) == words.Fold(b) })
		}
		if same := slices.IndexFunc(dummies[:i], alike); same >= 0 {
			return fault.Invalid.Errorf("dummies %d and %d are the same, so neither could be hidden", same+1, i+1)
		}
	}
	return nil
}

func firstStep(pattern string, inputs map[string]string) (skill.Step, error) {
	address := api.StartURL(pattern, inputs)
	origin, err := skill.OriginOf(address)
	u, unreadable := url.Parse(address)
	// The origin must be the same with the inputs left blank. An input inside the host would let a value choose the
	// site.
	fixed, _ := skill.OriginOf(api.StartURL(pattern, blanked(inputs)))
	isURL := err == nil && unreadable == nil
	if !isURL || u.User != nil || fixed != origin {
		return skill.Step{}, fault.Invalid.Errorf(
			"the URL must start with http:// or https:// and a host, which holds no login and no input")
	}
	// Leases are counted by site, so a second spelling of the same host would allow a second lease on it.
	if plain := api.CanonicalOrigin(origin); plain != origin {
		return skill.Step{}, fault.Invalid.Errorf("write the URL's start as %s", plain)
	}
	if strings.ContainsAny(api.StartURL(pattern, blanked(inputs)), "{}") {
		return skill.Step{}, fault.Invalid.Errorf("the URL has a {name} that the dummy inputs do not give")
	}
	step := skill.Step{Method: "GET", Origin: origin, Path: template.Literal("/" + strings.TrimPrefix(u.EscapedPath(), "/"))}
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			step.Query = append(step.Query, skill.Pair{Name: template.Literal(name), Value: template.Literal(value)})
		}
	}
	return step, nil
}

func blanked(inputs map[string]string) map[string]string {
	blank := map[string]string{}
	for name := range inputs {
		blank[name] = ""
	}
	return blank
}
