package batch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// whySecret says why a field's value may not be fed to a step, if it may not. A run masks the secrets that Wayfare
// keeps. One that a site has just made is known only by its name or its form.
func (all stages) whySecret(from source, carried map[string]rows.Value, to *stage) string {
	value, origin := carried[from.String()], all.numbered(from.step).entry
	// Two installations are as far apart as two sites, even under one domain.
	changesInstallation := (origin.IsElsewhere() || to.entry.IsElsewhere()) && travel.Home(origin.Skill) != travel.Home(to.entry.Skill)
	staysOnSite := !changesInstallation && !slices.ContainsFunc(to.entry.Skill.Requests(), func(step skill.Step) bool {
		return step.Site() != skill.InASCII(origin.Skill.Site)
	})
	// A step that was given a secret may repeat it under any name.
	repeatsSecret := slices.ContainsFunc(slices.Collect(maps.Values(carried)), func(other rows.Value) bool {
		return isSecretName(other.Field) && len(other.Text) >= mask.Distinct && strings.Contains(value.Text, other.Text)
	})
	looksSecret := isSecretName(from.name) || isSecretName(value.Field) || holdsCredential(value.Text) || repeatsSecret
	switch {
	case strings.Contains(value.Text, mask.Mark) || strings.Contains(value.Text, mask.TypedMark):
		return fmt.Sprintf("%q holds a secret, which is never passed on", from.name)
	case !staysOnSite && looksSecret:
		return fmt.Sprintf("%q looks like a secret of %s, which does not go to another site", from.name, origin.Where())
	}
	return ""
}

// isSecretName reads a field's last two names, so that api.key is one, and a list of tokens does not make its ids so.
func isSecretName(field string) bool {
	names := strings.Split(field, ".")
	last := names[len(names)-1]
	isBare := len(names) > 1 && (last == "key" || last == "value")
	return sensitive.IsSecretName(last) || sensitive.IsCookieHeaderName(last) ||
		isBare && sensitive.IsSecretName(names[len(names)-2]+"_"+last)
}

var (
	credentialForm = lazyregexp.New(`\beyJ[\w-]{8,}\.[\w-]{8,}\.|-----BEGIN [A-Z ]*PRIVATE KEY|://[^/\s:@]+:[^/\s@]+@|` +
		`\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|[sr]k_live_|AKIA)[\w-]{16,}`)
	parameter = lazyregexp.New(`[?&#;]([\w.-]+)=([^&#;\s]+)`)
)

// holdsCredential finds a well-known kind of key, and a link that carries a token.
func holdsCredential(value string) bool {
	return credentialForm().MatchString(value) ||
		slices.ContainsFunc(parameter().FindAllStringSubmatch(value, -1), func(pair []string) bool {
			return sensitive.IsSecretName(pair[1]) && len(pair[2]) >= mask.Distinct
		})
}
