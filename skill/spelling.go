package skill

import (
	"strings"

	"golang.org/x/net/html/charset"
)

// A Spelling says how a query or a form is written. Without one it is UTF-8, a space is +, and all punctuation but
// -_.~ is escaped. It holds nothing of a recording's values, and is no part of a skill's id.
type Spelling struct {
	// Charset is an encoding's name in the WHATWG Encoding Standard. A character that it lacks is sent as &#N;.
	Charset string `yaml:"charset,omitempty" json:"charset,omitempty"`
	// Space is PercentSpace, or empty for +.
	Space string `yaml:"space,omitempty" json:"space,omitempty"`
	// Semicolons puts ; between the pairs, and not &.
	Semicolons bool `yaml:"semicolons,omitempty" json:"semicolons,omitempty"`
	// Unescaped is the punctuation that is sent as it is in the skill's own text.
	Unescaped string `yaml:"unescaped,omitempty" json:"unescaped,omitempty"`
	// UnescapedInValues is the same for the values that fill placeholders.
	UnescapedInValues string `yaml:"unescaped_in_values,omitempty" json:"unescaped_in_values,omitempty"`
}

// PercentSpace is how scripts write a space. Every server reads it as one, while some read + as a plus.
const PercentSpace = "%20"

// Unescapable is the punctuation that a Spelling may leave unescaped. None of it can end a parameter: the semicolon
// is left out because some servers split a query there.
const Unescapable = "!$'()*,/:=?@[]^{|}"

// FormCharset returns the name of the charset that a browser sends a form in, given a page's label for it.
// The name is empty for UTF-8, which is also what a page in UTF-16 sends.
func FormCharset(label string) (name string, known bool) {
	_, name = charset.Lookup(label)
	if strings.HasPrefix(name, "utf-") || name == "replacement" {
		return "", true
	}
	return name, name != ""
}

func (v *validator) spelling(s Spelling) {
	name, _ := FormCharset(s.Charset)
	v.require(name == s.Charset, "%.40q is not the standard name of a form's charset, such as windows-1252", s.Charset)
	v.require(s.Space == "" || s.Space == PercentSpace, "a space is spelt %s, or left out for +", PercentSpace)
	for _, marks := range []string{s.Unescaped, s.UnescapedInValues} {
		isAllowed := len(marks) <= len(Unescapable) && strings.Trim(marks, Unescapable) == ""
		v.require(isAllowed, "only these can be left unescaped: %s", Unescapable)
	}
}

// spellings checks how a step's query and form are written.
func (v *validator) spellings(step Step) {
	v.spelling(step.Spelling)
	v.bareKeys(step.Query)
	for _, header := range step.Headers {
		v.require(!header.Bare, "a header cannot be bare")
	}
	if body := step.Body; body != nil {
		v.spelling(body.Spelling)
		v.bareKeys(body.Fields)
		v.require(body.Spelling == Spelling{} || body.Kind == Form || body.Kind == Multipart, "only a form has a spelling")
	}
}

func (v *validator) bareKeys(pairs []Pair) {
	for _, pair := range pairs {
		v.require(!pair.Bare || pair.Value == "", "a bare key has no value")
	}
}
