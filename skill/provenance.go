package skill

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

// A Standing says whether a constant may leave the machine. Only a Shareable one does.
type Standing string

// The standings.
const (
	// Shareable is the same for every user: protocol, a flag, or the site's own vocabulary.
	Shareable Standing = "shareable"
	// Unknown has no known origin. Assessment it in what the site gives a guest settles it, and so does the person.
	Unknown Standing = "unknown"
	// Doubtful stood in a signed-in page, where the site's words and the account's data look alike.
	Doubtful Standing = "doubtful"
	// Private was typed, or is data from a signed-in response, a cookie or storage.
	Private Standing = "private"
)

// An Assessment is what is known of one constant's origin.
type Assessment struct {
	Constant
	Standing Standing `json:"standing"`
	// Evidence says why, in plain words.
	Evidence string `json:"evidence"`
}

// Provenance is what a machine knows of where the constants of a skill that it learned came from.
// A constant with no assessment is Unknown, unless its form alone shows it to be protocol, a flag or a name.
type Provenance struct {
	Assessments []Assessment `json:"assessments,omitempty"`
	// Taught names the inputs that the teacher named. Learning named the others after text in a recording.
	Taught []string `json:"taught,omitempty"`
	// Scripts are the addresses of the recorded pages' scripts, in which a guest may find the site's vocabulary.
	Scripts []string `json:"scripts,omitempty"`
	// FromEarlierRelease marks a skill that was stored with no provenance, and with an id made from all its constants.
	FromEarlierRelease bool `json:"from_earlier_release,omitempty"`
}

var (
	flagValue = regexp.MustCompile(`(?i)^(true|false|null|undefined|on|off|yes|no|0|1|asc|desc)$`)
	// protocolSegment is a path segment that says how a site is called, and nothing about what is asked.
	protocolSegment = regexp.MustCompile(`(?i)^(api|v\d{1,2}|graphql|rpc|json|xml|html|php)$`)
	mediaType       = regexp.MustCompile(`(?i)^(\s*(\*|application|text|image|multipart)/[\w.+*-]+(\s*;\s*[\w-]+=[\w."-]+)*,?)+$`)
	queryHash       = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// protocolValues are the values that a standard defines, by the name of their parameter in lower case.
	protocolValues = map[string]*regexp.Regexp{
		"accept":           mediaType,
		"content-type":     mediaType,
		"authorization":    regexp.MustCompile(`(?i)^(basic|bearer|token)$`),
		"x-requested-with": regexp.MustCompile(`(?i)^(xmlhttprequest|fetch)$`),
		"grant_type":       regexp.MustCompile(`^(password|refresh_token|client_credentials|authorization_code)$`),
		"jsonrpc":          regexp.MustCompile(`^2\.0$`),
		"sha256hash":       queryHash,
		"callback":         regexp.MustCompile(`^callback$`),
		"depth":            regexp.MustCompile(`^infinity$`),
		"_method":          regexp.MustCompile(`(?i)^(get|post|put|patch|delete)$`),
	}
)

// ByForm returns what a constant's form alone shows, which is all that is known without its recordings.
func (s *Skill) ByForm(c Constant) Assessment {
	shareable := func(evidence string) Assessment { return Assessment{c, Shareable, evidence} }
	standard := protocolValues[strings.ToLower(c.Name)]
	switch {
	case !strings.ContainsFunc(c.Value, words.IsPart):
		return shareable("it is punctuation")
	case c.Place == InName, c.Place == InFixed:
		return shareable("it is one of the site's names")
	case c.Place == InDocument, c.Place == InPath && protocolSegment.MatchString(c.Value),
		standard != nil && standard.MatchString(c.Value), s.namesItself(c):
		return shareable("it is protocol")
	case c.Place != InPath && c.Place != InField && flagValue.MatchString(c.Value):
		return shareable("it is a flag")
	default:
		return Assessment{c, Unknown, "nothing shows where it came from"}
	}
}

// namesItself reports whether the constant only repeats one of the skill's origins, or names a request's operation.
func (s *Skill) namesItself(c Constant) bool {
	switch {
	case c.Place == InHeader && strings.EqualFold(c.Name, "origin"):
		return slices.Contains(s.Origins(), c.Value)
	case c.Name == "operationName", c.Name == "method":
		return slices.ContainsFunc(s.Requests(), func(step Step) bool { return step.Operation() == c.Value })
	default:
		return false
	}
}
