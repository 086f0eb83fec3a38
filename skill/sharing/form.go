package sharing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var (
	// protocolSegment is a path segment that says how a site is called, and nothing about what is asked.
	protocolSegment = lazyregexp.New(`(?i)^(api|v\d{1,2}|graphql|rpc|json|xml|html|php)$`)
	mediaType       = lazyregexp.New(`(?i)^(\s*(\*|application|text|image|multipart)/[\w.+*-]+(\s*;\s*[\w-]+=[\w."-]+)*,?)+$`)
	queryHash       = lazyregexp.New(`^[0-9a-f]{64}$`)
	// routeIDs names the modules of Remix or React Router whose data is wanted.
	routeIDs = lazyregexp.New(`^(,?(root|routes/[\w.$/+()\[\]-]+))+$`)
	// edgeOfDay is the time that a page puts after a date, to make it the start or the end of that day.
	edgeOfDay = lazyregexp.New(`^T?(00:00(:00(\.0+)?)?|23:59(:59(\.9+)?)?)Z?$`)
	// protocolValues are the values that a standard or a framework defines, by the name of their parameter in lower case.
	protocolValues = map[string]func() *regexp.Regexp{
		"accept":           mediaType,
		"content-type":     mediaType,
		"accept-language":  lazyregexp.New(`^[a-z]{2,3}(-[A-Za-z0-9]{2,4}){0,2}(,[a-z]{2,3};q=0\.9)?$`),
		"authorization":    lazyregexp.New(`(?i)^(basic|bearer|token)$`),
		"x-requested-with": lazyregexp.New(`(?i)^(xmlhttprequest|fetch)$`),
		"grant_type":       lazyregexp.New(`^(password|refresh_token|client_credentials|authorization_code)$`),
		"eio":              lazyregexp.New(`^4$`),
		"transport":        lazyregexp.New(`^websocket$`),
		"jsonrpc":          lazyregexp.New(`^2\.0$`),
		"sha256hash":       queryHash,
		"callback":         lazyregexp.New(`^callback$`),
		"depth":            lazyregexp.New(`^(1|infinity)$`),
		"_method":          lazyregexp.New(`(?i)^(get|post|put|patch|delete)$`),

		"next-action":             lazyregexp.New(`^[0-9a-f]{40,42}$`),
		"x-sveltekit-invalidated": lazyregexp.New(`^[01]+$`),
		"rsc":                     lazyregexp.New(`^1$`),
		"trpc-accept":             mediaType,
		"_data":                   routeIDs,
		"_routes":                 routeIDs,
	}
)

// ProtocolEvidence is the evidence for a constant that a standard or a framework defines.
const ProtocolEvidence = "it is protocol"

// ByForm returns what a constant's form alone shows, which is all that is known without its recordings.
func ByForm(s *skill.Skill, c skill.Constant) skill.Assessment {
	shareable := func(evidence string) skill.Assessment {
		return skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: evidence}
	}
	standard := protocolValues[strings.ToLower(c.Name)]
	switch {
	case !strings.ContainsFunc(c.Value, words.IsPart):
		return shareable("it is punctuation")
	case c.Place == skill.InName, c.Place == skill.InFixed:
		return shareable("it is one of the site's names")
	case c.Place == skill.InDocument, c.Place == skill.InPath && protocolSegment().MatchString(c.Value),
		standard != nil && standard().MatchString(c.Value), namesItself(s, c), edgeOfDay().MatchString(c.Value),
		sensitive.IsFlightMarker(c.Value):
		return shareable(ProtocolEvidence)
	case c.Place != skill.InPath && c.Place != skill.InField && isFlag(c.Value):
		return shareable("it is a flag")
	default:
		return skill.Assessment{Constant: c, Standing: skill.Unknown, Evidence: "nothing shows where it came from"}
	}
}

// namesItself reports whether the constant only repeats one of the skill's origins, or names a request's operation.
func namesItself(s *skill.Skill, c skill.Constant) bool {
	switch {
	case c.Place == skill.InHeader && strings.EqualFold(c.Name, "origin"):
		isPage := func(step skill.Step) bool { return step.PageOrigin() == c.Value }
		return slices.Contains(s.Origins(), c.Value) || slices.ContainsFunc(s.Requests(), isPage)
	case c.Name == "operationName", c.Name == "method":
		return slices.ContainsFunc(s.Requests(), func(step skill.Step) bool { return step.Operation() == c.Value })
	default:
		return slices.ContainsFunc(s.Steps, func(step skill.Step) bool { return step.UsesSocket() && step.Operation() == c.Value })
	}
}

// isFlag reports whether a value is a switch or a direction of sorting, in any letter case.
func isFlag(value string) bool {
	lower := strings.ToLower(value)
	return sensitive.IsFlag(lower) || lower == "asc" || lower == "desc"
}
