package teach

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

func renderedID(site, intent string) string {
	return fmt.Sprintf("%.60s-rendered-%.6x", slug(site), sha256.Sum256([]byte(site+"\n"+words.Fold(intent))))
}

func slug(text string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), "-")
}

// renderedSkill returns a skill that only describes a task, so that it can be found and chosen. The browser steps stay
// in the task's own file.
func renderedSkill(done recordedTask) (*skill.Skill, error) {
	s := &skill.Skill{
		Format: skill.Format, ID: renderedID(done.site, done.intent), Rendered: true, Site: done.site,
		Name: strings.Trim(Truncate(slug(done.intent), 64), "-"), Description: words.Squeeze(done.intent),
		Outcome: skill.Outcome{As: skill.AsPage, From: skill.Selector{In: skill.HTML}},
		// A page that was sent cookies or a token may differ for each person. Marking it as needing a login keeps its result from
		// being reused.
		Login: done.Recording.BeganSignedIn ||
			slices.ContainsFunc(done.steps.Steps, func(s capture.Step) bool { return s.Action == capture.Login }) ||
			slices.ContainsFunc(done.Recording.Exchanges, func(e trace.Exchange) bool {
				return e.RequestHeader.Get("Cookie")+e.RequestHeader.Get("Authorization") != ""
			}),
	}
	s.Local.Effects = skill.LocalEffects{Taught: true, Intent: done.intent, Statement: done.Recording.Statement}
	if s.Name == "" {
		s.Name = "read"
	}
	for _, name := range slices.Sorted(maps.Keys(done.Recording.Inputs)) {
		in := skill.Input{Name: name, Type: skill.TypeString, Required: true}
		if template.IsList(done.Recording.Inputs[name]) {
			in.Type = skill.TypeArray
		}
		s.Inputs = append(s.Inputs, in)
		isShown := extract.NewAsked(done.Recording.Inputs[name]).IsInLines(done.Recording.Answer)
		if like := &s.Outcome.Like; isShown && len(like.Keys) < skill.MaxKeys {
			like.Keys = append(like.Keys, skill.Key{Input: name, Path: "/" + skill.RowText})
		}
	}
	for _, e := range done.Recording.Exchanges {
		if site, _ := skill.SiteOf(e.URL); site == done.site && s.Steps == nil {
			origin, _ := skill.OriginOf(e.URL)
			s.Steps = []skill.Step{{Description: "Do the task in a browser", Method: http.MethodGet, Origin: origin, Path: "/"}}
		}
	}
	return s, s.Validate()
}
