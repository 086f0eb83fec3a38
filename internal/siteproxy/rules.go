package siteproxy

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/x402wire"
)

// knownAgents fetch pages for a model. Search engines' crawlers are left out, so that the site stays indexed.
var knownAgents = []string{"wayfare/", "gptbot", "chatgpt-user", "claudebot", "claude-user", "perplexity-user", "meta-externalagent"}

// Rules say who pays. A path stands for itself and everything below it.
type Rules struct {
	// Agents has callers that declare themselves agents pay on every path.
	Agents bool
	// AgentNames are more words that mark an agent's User-Agent.
	AgentNames []string
	// Paid paths cost everybody, and Free ones nobody. The longer match wins.
	Paid, Free []string
}

func (r Rules) validate() error {
	for _, p := range slices.Concat(r.Paid, r.Free) {
		if !strings.HasPrefix(p, "/") || strings.ContainsAny(p, "*?#") {
			return fmt.Errorf("give a path such as /api, which covers everything below it, not %q", p)
		}
	}
	if slices.ContainsFunc(r.AgentNames, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		return fmt.Errorf("an empty name among %q would make every browser an agent", r.AgentNames)
	}
	return nil
}

func (r Rules) charges(request *http.Request) bool {
	asked := request.URL.Path
	read := canonical(asked)
	free := -1
	// The site may read an odd spelling as another path than we do, so only the plain one is free.
	if strings.TrimSuffix(asked, "/") == strings.TrimSuffix(read, "/") {
		if asked == "/robots.txt" {
			return false
		}
		free = longestMatch(r.Free, read, func(p string) string { return p })
	}
	paid := max(longestMatch(r.Paid, read, strings.ToLower), longestMatch(r.Paid, asked, strings.ToLower))
	if paid >= 0 || free >= 0 {
		return paid > free
	}
	return r.Agents && r.isAgent(request)
}

var pathParameters = regexp.MustCompile(`;[^/]*`)

// canonical undoes the spellings that one server or another takes for the same path.
func canonical(p string) string {
	return path.Clean("/" + pathParameters.ReplaceAllString(strings.ReplaceAll(p, `\`, "/"), ""))
}

// longestMatch is the length of the longest of prefixes that p is, or is below. With none it is -1.
func longestMatch(prefixes []string, p string, fold func(string) string) int {
	longest := -1
	for _, prefix := range prefixes {
		prefix = strings.TrimSuffix(path.Clean(prefix), "/")
		if strings.HasPrefix(fold(p)+"/", fold(prefix)+"/") {
			longest = max(longest, len(prefix))
		}
	}
	return longest
}

func (r Rules) isAgent(request *http.Request) bool {
	name := strings.ToLower(request.UserAgent())
	named := func(word string) bool { return strings.Contains(name, strings.ToLower(word)) }
	// Signature-Agent is how a bot names itself under Web Bot Auth.
	return slices.ContainsFunc(knownAgents, named) || slices.ContainsFunc(r.AgentNames, named) ||
		request.Header.Get("Signature-Agent") != "" || request.Header.Get(x402wire.PaymentHeader) != ""
}
