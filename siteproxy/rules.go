package siteproxy

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// knownAgents fetch pages for a model. Search engines' crawlers are left out, so that the site stays indexed.
var knownAgents = []string{
	"wayfare/", "gptbot", "chatgpt-user", "claudebot", "claude-user", "perplexity-user", "meta-externalagent",
}

// Rules say who pays. A path stands for itself and everything below it.
type Rules struct {
	// Agents makes callers that declare themselves agents pay on every path.
	Agents bool
	// AgentNames are more words that mark an agent's User-Agent.
	AgentNames []string
	// Everybody pays on a Paid path, and nobody on a Free one. If both match, the longer wins.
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
	alwaysFree := asked == "/robots.txt" || asked == api.ProofPath
	plainRead := request.URL.RawQuery == "" && (request.Method == http.MethodGet || request.Method == http.MethodHead)
	if alwaysFree && plainRead {
		return false
	}
	normal := normalizePath(asked)
	// Servers differ on where ".." leads, so such a path could reach a paid one. Charging for it affects no person,
	// since a browser resolves ".." before it asks.
	if len(r.Paid) > 0 && slices.Contains(strings.Split(normal, "/"), "..") {
		return true
	}
	normal = path.Clean(normal)
	free := -1
	// The site may resolve an unusual spelling, such as /free;x, to another path than we do. So a free path is free
	// only in its plain spelling.
	if strings.TrimSuffix(asked, "/") == strings.TrimSuffix(normal, "/") {
		free = longestMatch(r.Free, func(prefix string) bool { return strings.HasPrefix(normal+"/", prefix+"/") })
	}
	paid := longestMatch(r.Paid, func(prefix string) bool {
		rest, found := strings.CutPrefix(strings.ToLower(normal)+"/", strings.ToLower(prefix))
		// Many frameworks serve /report as /report.json too, and Windows drops a final dot or space.
		return found && strings.ContainsAny(rest[:min(len(rest), 1)], "/. ")
	})
	if paid >= 0 || free >= 0 {
		return paid > free
	}
	return r.Agents && r.isAgent(request)
}

var (
	escapes        = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	pathParameters = regexp.MustCompile(`;[^/]*`)
)

// normalizePath removes the things that some servers ignore in a path: a second layer of escapes, the direction of a
// slash, and a segment's parameters.
func normalizePath(p string) string {
	p = escapes.ReplaceAllStringFunc(p, func(escape string) string {
		plain, _ := url.PathUnescape(escape)
		return plain
	})
	return "/" + pathParameters.ReplaceAllString(strings.ReplaceAll(p, `\`, "/"), "")
}

// longestMatch is the length of the longest of paths that matches. With none it is -1.
func longestMatch(paths []string, matches func(prefix string) bool) int {
	longest := -1
	for _, p := range paths {
		if prefix := strings.TrimSuffix(path.Clean(normalizePath(p)), "/"); matches(prefix) {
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
		request.Header.Get("Signature-Agent") != "" || request.Header.Get(wire.PaymentHeader) != ""
}
