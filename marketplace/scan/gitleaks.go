package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// A keyRule is gitleaks' description of one provider's keys.
type keyRule struct {
	ID, Regex string
	// Path is set in a rule that applies only to some kinds of file.
	Path string
	// Keywords are in lower case. A text without any cannot match, which spares running most of the expressions.
	Keywords []string

	pattern func() *regexp.Regexp
}

// assignmentOperators is in each rule that goes by a variable's name, such as algolia_key = "…". Those rules are left
// out: report.checkNamed judges names, and many such keys are public ones that a site gives to every guest.
const assignmentOperators = `(?:=|>|:{1,3}=|`

// ambiguousRules also match ordinary constants, such as a stock code that starts with SK, or a cursor in base64.
var ambiguousRules = []string{
	"flutterwave-public-key", "grafana-api-key", "octopus-deploy-api-key", "sourcegraph-access-token",
	"square-access-token", "twilio-api-key", "vault-service-token",
}

// keyRules are those of gitleaks' rules that know a key by its form alone.
var keyRules = sync.OnceValue(func() []keyRule {
	var file struct{ Rules []keyRule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &file); err != nil {
		panic("scan: read gitleaks' embedded rules: " + err.Error())
	}
	rules := slices.DeleteFunc(file.Rules, func(rule keyRule) bool {
		return rule.Path != "" || strings.Contains(rule.Regex, assignmentOperators) || slices.Contains(ambiguousRules, rule.ID)
	})
	for i, rule := range rules {
		rules[i].pattern = lazyregexp.New(rule.Regex)
	}
	return rules
})

// holdsProviderKey reports whether text holds a whole key of a provider that gitleaks knows.
func holdsProviderKey(text string) bool {
	lower := strings.ToLower(text)
	hasKeyword := func(keyword string) bool { return strings.Contains(lower, keyword) }
	return slices.ContainsFunc(keyRules(), func(rule keyRule) bool {
		// Words may fit a key's form, as in sk_test_placeholder. A real key has a run that nobody would write.
		return slices.ContainsFunc(rule.Keywords, hasKeyword) &&
			slices.ContainsFunc(rule.pattern().FindAllString(text, -1), sensitive.HoldsToken)
	})
}
