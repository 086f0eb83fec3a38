// Package skill is the format that learning writes and replay interprets.
//
// A skill holds templates and shapes: never code, a credential, a captured
// response or an input's value. What it does (write, sign in, reach an origin)
// is worked out from its requests, so no label can hide it.
//
// This package reads, writes, validates and edits skills. The packages below it each answer one question:
// effects (does it write?), sharing (which values may leave the machine?), identity (which task is it?),
// graph (how do its routes relate?) and export (how do other tools call it?).
package skill

import (
	"errors"
	"slices"
)

// Format names the first version of the format, which every release reads. See also NewestFormat.
const Format = "wayfare/v1"

// ErrRendered means that a skill has no requests to export, publish or replay.
var ErrRendered = errors.New("this skill needs a browser, and runs only where it was learned")

// A Skill is one outcome, with the requests that lead to it.
type Skill struct {
	Format string `yaml:"format" json:"format"`
	// ID is the id that package identity derived for the skill's first version.
	ID   string `yaml:"id" json:"id"`
	Name string `yaml:"name" json:"name"`
	// Description is the intent, in its author's words.
	Description string `yaml:"description" json:"description"`
	Site        string `yaml:"site" json:"site"`
	// Product, if set, is the software that the site runs, by which the skill is found for other installations.
	Product *Product `yaml:"product,omitempty" json:"product,omitempty"`
	// Write and Login are labels. They can mark a skill that does not look it, but leaving them off proves nothing.
	Write bool `yaml:"write,omitempty" json:"write,omitempty"`
	Login bool `yaml:"login,omitempty" json:"login,omitempty"`
	// Rendered marks a read that needs a browser. The browser's steps stay on the machine that learned it.
	Rendered bool    `yaml:"rendered,omitempty" json:"rendered,omitempty"`
	Inputs   []Input `yaml:"inputs,omitempty" json:"inputs,omitempty"`
	// Unexplained names the inputs and secrets that stand for values whose source learning could not find.
	Unexplained []string `yaml:"unexplained,omitempty" json:"unexplained,omitempty"`
	Auth        *Auth    `yaml:"auth,omitempty" json:"auth,omitempty"`
	// Visit fetches the pages that set a guest's cookies. A read that needs no login is first tried without them.
	Visit []Step `yaml:"visit,omitempty" json:"visit,omitempty"`
	// SignIn runs when there is no session, or it has ended.
	SignIn []Step `yaml:"sign_in,omitempty" json:"sign_in,omitempty"`
	// Refresh renews the tokens that SignIn bound. When a session has ended, it is tried before signing in again.
	Refresh []Step `yaml:"refresh,omitempty" json:"refresh,omitempty"`
	// Steps run in order. The last one's response holds the outcome.
	Steps   []Step  `yaml:"steps" json:"steps"`
	Outcome Outcome `yaml:"outcome" json:"outcome"`
	Paging  *Paging `yaml:"paging,omitempty" json:"paging,omitempty"`
	// Graph describes how routes relate. It changes nothing that is sent.
	Graph []Edge `yaml:"graph,omitempty" json:"graph,omitempty"`
	// Local stays on this machine.
	Local Local `yaml:"-" json:"-"`
}

// Requests returns every step that a run can send. The outcome's is last.
func (s *Skill) Requests() []Step { return slices.Concat(s.Visit, s.SignIn, s.Refresh, s.Steps) }

// Input returns the input with a name.
func (s *Skill) Input(name string) (Input, bool) {
	at := slices.IndexFunc(s.Inputs, func(in Input) bool { return in.Name == name })
	if at < 0 {
		return Input{}, false
	}
	return s.Inputs[at], true
}

// A State is how far one version of a skill can be trusted.
type State string

// The states.
const (
	// Observed has values that could not be explained. The caller must give them: none is guessed.
	Observed State = "observed"
	// Candidate has every value explained.
	Candidate State = "candidate"
	// Validated has succeeded on the site. The agent or market that ran it records this under the skill's digest.
	// It is not in the file, so an author cannot claim it.
	Validated State = "validated"
)

// State returns Observed or Candidate.
func (s *Skill) State() State {
	if len(s.Unexplained) > 0 {
		return Observed
	}
	return Candidate
}

// The types of an Input. An array is a [List]. A Field may also be an object.
const (
	TypeString  = "string"
	TypeInteger = "integer"
	TypeNumber  = "number"
	TypeBoolean = "boolean"
	TypeObject  = "object"
	TypeArray   = "array"
)

// An Input is a value that the caller gives.
type Input struct {
	Name     string `yaml:"name" json:"name"`
	Type     string `yaml:"type" json:"type"`
	Required bool   `yaml:"required,omitempty" json:"required"`
	// Default stands in for an optional input that was not given.
	Default     string `yaml:"default,omitempty" json:"default,omitempty"`
	Description string `yaml:"description,omitempty" json:"description,omitempty"`
	// Extension ends the name of the file that a text input is sent as, with ContentFilter. It defaults to txt.
	Extension string `yaml:"extension,omitempty" json:"extension,omitempty"`
}

// A Step is one request, and the values that later steps take from its response.
// Path, the pairs and the body are templates.
type Step struct {
	Description string `yaml:"description,omitempty" json:"description,omitempty"`
	Method      string `yaml:"method" json:"method"`
	Origin      string `yaml:"origin" json:"origin"`
	Path        string `yaml:"path" json:"path"`
	Query       []Pair `yaml:"query,omitempty" json:"query,omitempty"`
	Headers     []Pair `yaml:"headers,omitempty" json:"headers,omitempty"`
	Body        *Body  `yaml:"body,omitempty" json:"body,omitempty"`
	// Poll has the request sent again until its job is done. Receive makes the response from messages.
	Poll    *Poll    `yaml:"poll,omitempty" json:"poll,omitempty"`
	Receive *Receive `yaml:"receive,omitempty" json:"receive,omitempty"`
	// Guards must all hold in the response.
	Guards []Guard   `yaml:"guards,omitempty" json:"guards,omitempty"`
	Bind   []Binding `yaml:"bind,omitempty" json:"bind,omitempty"`
	// Errors are the ways in which the route is known to refuse.
	Errors []ErrorShape `yaml:"errors,omitempty" json:"errors,omitempty"`
	// Spelling says how the query is written.
	Spelling Spelling `yaml:"spelling,omitempty" json:"spelling,omitzero"`
	// Encode lists the parts of the path and of a JSON body that are sent in base64.
	Encode []EncodedPart `yaml:"encode,omitempty" json:"encode,omitempty"`
	// Handout is the status of a refusal that hands out a token or a cookie. The request is then sent once more, with that.
	Handout int `yaml:"handout,omitempty" json:"handout,omitempty"`
	// Accepted says how the site answers this write when it accepts it.
	Accepted Acceptance `yaml:"accepted,omitempty" json:"accepted,omitzero"`
	// Hosted marks a request to a service on another site, such as a search, which the page in its Referer uses.
	Hosted bool `yaml:"hosted,omitempty" json:"hosted,omitempty"`
}

// A Pair is a query parameter, a header or a form field.
type Pair struct {
	Name  string `yaml:"name" json:"name"`
	Value string `yaml:"value" json:"value"`
	// Bare marks a key that is sent with no equals sign.
	Bare bool `yaml:"bare,omitempty" json:"bare,omitempty"`
	// Encode is Base64 or Base64URL if the whole value is encoded so after it is filled.
	Encode string `yaml:"encode,omitempty" json:"encode,omitempty"`
	// Cookie marks a header's pair that is sent as a cookie, as one that the page's script sets.
	Cookie bool `yaml:"cookie,omitempty" json:"cookie,omitempty"`
}

// The kinds of Body, and the places that a Selector reads.
const (
	Form      = "form"
	Multipart = "multipart"
	JSON      = "json"
	XML       = "xml"
	Text      = "text"
	HTML      = "html"
	Header    = "header"
)

// A Body has Fields if it is a form or multipart, and Text otherwise.
type Body struct {
	Kind   string `yaml:"kind" json:"kind"`
	Fields []Pair `yaml:"fields,omitempty" json:"fields,omitempty"`
	Text   string `yaml:"text,omitempty" json:"text,omitempty"`
	// Amends, in a JSON body, is a document that was bound whole. It is what is sent, with Text merged into it as
	// package amend describes. At, if set, is the record inside it that takes the change. Both are templates.
	Amends string `yaml:"amends,omitempty" json:"amends,omitempty"`
	At     string `yaml:"at,omitempty" json:"at,omitempty"`
	// Spelling says how a form is written.
	Spelling Spelling `yaml:"spelling,omitempty" json:"spelling,omitzero"`
}

// ControlValue is the Attr that takes what a browser would submit for a form's control: "on" for a box with no value,
// the text of an option with none, and a menu's selected or else first option. In an outcome, it reads text fields.
const ControlValue = "~value"

// A Selector finds values in a response. Rows and Path are CSS selectors in
// HTML, and JSON Pointers in which * means every item in JSON and XML.
type Selector struct {
	In string `yaml:"in" json:"in"`
	// Rows finds repeated things, such as a table's rows, and Where chooses among them.
	Rows  string  `yaml:"rows,omitempty" json:"rows,omitempty"`
	Where []Match `yaml:"where,omitempty" json:"where,omitempty"`
	// Path starts from each row, or from the top if there are no Rows. For a header it is the header's name.
	Path string `yaml:"path,omitempty" json:"path,omitempty"`
	// Attr takes an HTML attribute instead of the element's text.
	Attr string `yaml:"attr,omitempty" json:"attr,omitempty"`
	// Whole takes any JSON value, also an object or a list, as JSON text.
	Whole bool `yaml:"whole,omitempty" json:"whole,omitempty"`
	// Param reads the value as a URL and takes one query parameter.
	Param string `yaml:"param,omitempty" json:"param,omitempty"`
	// Pattern is a regular expression whose one group is the value.
	Pattern string `yaml:"pattern,omitempty" json:"pattern,omitempty"`
}

// The ways in which a Match compares. All ignore letter case and spacing.
const (
	Equals   = "equals"
	Contains = "contains"
	// Overlaps is Contains, and also keeps a row whose text is some whole words of the value.
	Overlaps = "overlaps"
)

// A Match keeps the rows whose value at Path fits the template Value.
type Match struct {
	Path  string `yaml:"path,omitempty" json:"path,omitempty"`
	Is    string `yaml:"is" json:"is"`
	Value string `yaml:"value" json:"value"`
}

// A Binding names a value of a response, for use as ${bind.NAME}.
type Binding struct {
	Name string   `yaml:"name" json:"name"`
	From Selector `yaml:"from" json:"from"`
	// InRefusal marks a value of the step's Handout, which the step's own request uses.
	InRefusal bool `yaml:"in_refusal,omitempty" json:"in_refusal,omitempty"`
	// Each makes a list of all the values that From finds, even none. If a match of From names a list input, it takes
	// one value for each of that input's items.
	Each bool `yaml:"each,omitempty" json:"each,omitempty"`
}

// A Guard requires that a selector finds something, and that it equals Equals if that is set.
type Guard struct {
	Selector `yaml:",inline"`
	Equals   string `yaml:"equals,omitempty" json:"equals,omitempty"`
	// Among, if set, must hold every value that the selector finds.
	Among []string `yaml:"among,omitempty" json:"among,omitempty"`
	// FileSize requires that it finds the size of a file that the step embeds.
	FileSize bool `yaml:"file_size,omitempty" json:"file_size,omitempty"`
}

// An ErrorShape is a refusal's status and the fields of its body.
type ErrorShape struct {
	Status int     `yaml:"status" json:"status"`
	Fields []Field `yaml:"fields,omitempty" json:"fields,omitempty"`
}

// The forms that an Outcome's result takes.
const (
	// AsData is JSON or XML as a JSON value.
	AsData = "data"
	// AsTable is an HTML table as a list of objects keyed by column header.
	AsTable = "table"
	// AsList is HTML elements as a list of objects with text and links.
	AsList = "list"
	// AsPage is a page's title, text and links.
	AsPage = "page"
	// AsText is the body as a string.
	AsText = "text"
	// AsStatus is the status code of a response that has nothing else to say.
	AsStatus = "status"
)

// An Outcome says where the answer is in the last response, and how to tell it from an error.
type Outcome struct {
	As   string   `yaml:"as" json:"as"`
	From Selector `yaml:"from" json:"from"`
	// Parts are the named values that each row of a list, or a page, has besides its text and links.
	Parts []Part `yaml:"parts,omitempty" json:"parts,omitempty"`
	// Fields is the shape of the result.
	Fields []Field `yaml:"fields,omitempty" json:"fields,omitempty"`
	// Names rename fields of the result.
	Names []FieldName `yaml:"names,omitempty" json:"names,omitempty"`
	// Echoes names the inputs that the response must repeat.
	Echoes []string `yaml:"echoes,omitempty" json:"echoes,omitempty"`
	// Shows names the inputs that the result itself must hold, as proof of a write.
	Shows []string `yaml:"shows,omitempty" json:"shows,omitempty"`
	// Empty, if set, tells a page with no results from a page whose markup has changed.
	Empty *EmptyPage `yaml:"empty,omitempty" json:"empty,omitempty"`
	// Like is what else the response must have in common with the recorded ones.
	Like Likeness `yaml:"like,omitempty" json:"like,omitzero"`
}

// An EmptyPage describes a page with no results: the element Within exists, and has at most Others elements that
// match Like. If it has more, they are probably results whose class the site has renamed.
type EmptyPage struct {
	Within string `yaml:"within" json:"within"`
	Like   string `yaml:"like" json:"like"`
	Others int    `yaml:"others,omitempty" json:"others,omitempty"`
}

// A Field is one place in a result, as a JSON Pointer with * for every item.
type Field struct {
	Path string `yaml:"path" json:"path"`
	Type string `yaml:"type" json:"type"`
}
