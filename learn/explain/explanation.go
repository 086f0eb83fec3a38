package explain

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An Explanation is the template that gives a sample's values, with the evidence for it.
type Explanation struct {
	// Template holds the placeholder of each of needs, which the plan replaces by a name of its choice.
	Template string
	Needs    []Need
	// Evidence has a sentence for each part of the value. It quotes no recorded value.
	Evidence []string
	// Unexplained counts the parts that have no known source.
	Unexplained int
	// LocalValues are the constants that look like data, and not like the site's vocabulary.
	LocalValues []string
}

func because(evidence, text string, needs ...Need) Explanation {
	return Explanation{Template: text, Needs: needs, Evidence: []string{evidence}}
}

// withoutSource marks an explanation as a fallback, so that a plan that needs none is preferred.
func (e Explanation) withoutSource() Explanation {
	e.Unexplained++
	return e
}

// add appends some literal template text, and then the explanation of the next part of the value.
func (e *Explanation) add(text string, part Explanation) {
	e.Template += text + part.Template
	e.Needs = append(e.Needs, part.Needs...)
	e.Evidence = append(e.Evidence, part.Evidence...)
	e.Unexplained += part.Unexplained
	e.LocalValues = append(e.LocalValues, part.LocalValues...)
}

// A needKind is something that only the plan can give, since it takes a step or a name that is not yet in use.
type needKind int

// The kinds of need.
const (
	// needsStep asks for producer to be sent first. It has no placeholder.
	needsStep needKind = iota
	// NeedsBinding also asks for the value that from finds in its response.
	NeedsBinding
	// NeedsInput asks for a new input, like input.
	NeedsInput
	// NeedsSecret asks for a new name in the vault.
	NeedsSecret
	// NeedsRandom asks for a value from generator, which stays the same wherever the recording had the same.
	NeedsRandom
	// NeedsHandout asks for the value that From finds in the refusal of the sample's own request.
	NeedsHandout
)

// A Need is what an explanation asks of the plan.
type Need struct {
	Kind      needKind
	Sample    decode.Sample
	Producer  decode.Series
	From      skill.Selector
	Input     skill.Input
	Generator string
}

// Placeholder stands for the need in a template. Equal needs have equal placeholders, and no binding has such a name.
func (n Need) Placeholder() template.Source {
	producer := -1
	if n.Producer != nil {
		producer = n.Producer[0].Index
	}
	key := fmt.Sprintf("%d %q %q %d %#v %#v %q", n.Kind, n.Sample.Label(), n.Sample.Values, producer, n.From, n.Input, n.Generator)
	return template.Source{Scope: template.Bind, Name: fmt.Sprintf("need.%.12x", sha256.Sum256([]byte(key)))}
}

// ref writes the placeholder, escaped for the sample's position.
func (n Need) ref() string {
	if isEscapedInLink(n.Sample, n.From) {
		return n.Sample.Ref(template.Bind, n.Placeholder().Name, "unescape")
	}
	return n.Sample.Ref(template.Bind, n.Placeholder().Name)
}

// isEscapedInLink reports whether a selector cuts from a link a segment that is or may be escaped there, as the name
// of a file with a space is. Sent as it stands, it would be escaped twice.
func isEscapedInLink(s decode.Sample, from skill.Selector) bool {
	isFile := fileExtension().MatchString(s.Value) && !dataExtension().MatchString(s.Value)
	isEscaped := slices.ContainsFunc(s.Values, func(value string) bool { return url.PathEscape(value) != value })
	return s.Place == decode.InPath && strings.Contains(from.Pattern, locate.Segment) && (isFile || isEscaped)
}

var fileExtension = lazyregexp.New(`\.[A-Za-z][A-Za-z0-9]{1,3}$`)

// explained is the explanation of a value that is only the need's.
func (n Need) explained(evidence string) Explanation { return because(evidence, n.ref(), n) }
