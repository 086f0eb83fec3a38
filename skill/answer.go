package skill

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A Part is one named value of a list's row, or of a page. It is found by its Label if it has one, and else by At.
type Part struct {
	Name string `yaml:"name" json:"name"`
	// Label is what the page calls the value, as in a dt, a th, an itemprop or "Label: value".
	Label string `yaml:"label,omitempty" json:"label,omitempty"`
	// At is the tag and first class of the value's element and of its parent, such as "div.body > h3.title".
	// It is compared as text, and is not run as a selector.
	At string `yaml:"at,omitempty" json:"at,omitempty"`
	// Attr takes href, src or datetime in place of the text.
	Attr string `yaml:"attr,omitempty" json:"attr,omitempty"`
	// Nth, from 1, picks among Of values at one place. A row with another number of them lacks the part,
	// since nothing shows which of its values is missing.
	Nth int `yaml:"nth,omitempty" json:"nth,omitempty"`
	Of  int `yaml:"of,omitempty" json:"of,omitempty"`
	// Type is TypeNumber, TypeArray or TypeAmount, or empty for a string.
	Type string `yaml:"type,omitempty" json:"type,omitempty"`
}

// TypeAmount is the number in a price, such as 1250.5 in "1.250,50 € a day".
const TypeAmount = "amount"

// The members that every row of a list has. A page also has PageTitle.
const (
	RowText   = "text"
	RowLinks  = "links"
	PageTitle = "title"
)

// A Likeness is what every recorded answer had in common, besides its fields. A response without it is not the answer.
type Likeness struct {
	// EndsAt is where the redirects ended: AskedAddress, or a path in which * is any one segment.
	EndsAt string `yaml:"ends_at,omitempty" json:"ends_at,omitempty"`
	// Markers are the values with which an envelope says that all went well.
	Markers []Marker `yaml:"markers,omitempty" json:"markers,omitempty"`
	// Record says that each recording showed the page of one record, and not a list.
	Record bool `yaml:"record,omitempty" json:"record,omitempty"`
	// Lacks are the kinds of notice, such as NoticeMissing, that no recorded page gave.
	Lacks []string `yaml:"lacks,omitempty" json:"lacks,omitempty"`
	// Indexed says that the page let search engines list it. Sites forbid that on the page for a missing record.
	Indexed bool `yaml:"indexed,omitempty" json:"indexed,omitempty"`
	// Landmarks are the kinds of element, such as "div.byline", that every record's page had.
	Landmarks []string `yaml:"landmarks,omitempty" json:"landmarks,omitempty"`
	// Headed names the inputs that the page's heading, or the file's name, held.
	Headed []string `yaml:"headed,omitempty" json:"headed,omitempty"`
	// Keys are the places at which the answers held an input.
	Keys []Key `yaml:"keys,omitempty" json:"keys,omitempty"`
	// Searched names the inputs that the rows held.
	Searched []string `yaml:"searched,omitempty" json:"searched,omitempty"`
	// Offered says that the site's pages offer each of Searched as a search or a filter, so it may be sent nonsense.
	Offered bool `yaml:"offered,omitempty" json:"offered,omitempty"`
	// FallsBack names the inputs for which the site answers a value that it does not know with a default or a notice,
	// which passes every other check. A proof finds them.
	FallsBack []string `yaml:"falls_back,omitempty" json:"falls_back,omitempty"`
}

// The kinds of notice that a site may give in the place of an answer.
const (
	NoticeMissing = "missing"
	NoticeConsent = "consent"
	NoticePaywall = "paywall"
	NoticeNoMatch = "no_match"
)

// AskedAddress is the EndsAt which says that no recording was redirected to another page.
const AskedAddress = "asked"

// IsZero reports whether the likeness asks for nothing.
func (l Likeness) IsZero() bool {
	return l.EndsAt == "" && !l.Indexed && !l.Record && !l.Offered &&
		len(l.Lacks)+len(l.Markers)+len(l.Landmarks)+len(l.inputs()) == 0
}

func (l Likeness) inputs() []string {
	names := slices.Concat(l.Headed, l.Searched, l.FallsBack)
	for _, key := range l.Keys {
		names = append(names, key.Input)
	}
	return names
}

// A Marker is a value of a JSON envelope that was the same in every recording.
type Marker struct {
	Path   string `yaml:"path" json:"path"`
	Equals string `yaml:"equals" json:"equals"`
	// Strict refuses any other value. Otherwise the marker may be data that was equal by chance,
	// so another value counts only if the answer is also empty or lacks most of its values.
	Strict bool `yaml:"strict,omitempty" json:"strict,omitempty"`
}

// A Witness is a GET, seen in the recordings, whose response shows whether anybody is signed in.
type Witness struct {
	URL string `json:"url"`
	// Values are the JSON Pointers at which a signed-in user got a value. A page has none, and links to signing out.
	Values []string `json:"values,omitempty"`
}

// Limits on how an outcome is described.
const (
	MaxParts     = 60
	MaxMarkers   = 12
	MaxLandmarks = 30
	MaxLabel     = 60
)

func (v *validator) parts(o Outcome) {
	v.require(len(o.Parts) == 0 || o.As == AsList || o.As == AsPage, "only a list or a page has parts")
	v.require(len(o.Parts) <= MaxParts, "it has more than %d parts", MaxParts)
	names, sources := map[string]bool{RowText: true, RowLinks: true, PageTitle: o.As == AsPage}, map[Part]bool{}
	for _, part := range o.Parts {
		v.require(template.IsName(part.Name) && !names[part.Name], "%.70q is not a free name for a part", part.Name)
		v.require((part.Label == "") != (part.At == ""), "a part needs either label or at")
		isShort := len(part.Label) <= MaxLabel && len(part.At) <= maxSelector
		v.require(isShort && isText(part.Label+part.At), "a part's label or place is too long, or is not text")
		v.require(slices.Contains([]string{"", "href", "src", "datetime"}, part.Attr), "a part's attr is href, src or datetime")
		v.require(slices.Contains([]string{"", TypeNumber, TypeArray, TypeAmount}, part.Type), "a part has no known type")
		v.require(part.Nth == 0 && part.Of == 0 || part.Nth >= 1 && part.Nth <= part.Of, "a part's nth is from 1 to of")
		// Each field earns credit, so one value must not pass for many.
		source := Part{Label: part.Label, At: part.At, Attr: part.Attr, Nth: part.Nth, Of: part.Of}
		if part.Type == TypeAmount {
			source.Type = TypeAmount
		}
		v.require(!sources[source], "two parts read the same value")
		names[part.Name], sources[source] = true, true
	}
}

func (v *validator) likeness(l Likeness) {
	isAddress := l.EndsAt == "" || l.EndsAt == AskedAddress || strings.HasPrefix(l.EndsAt, "/")
	v.require(isAddress && len(l.EndsAt) <= maxSelector && isText(l.EndsAt), "ends_at is %s or a path", AskedAddress)
	isSmall := len(l.Markers) <= MaxMarkers && len(l.Landmarks) <= MaxLandmarks && len(l.inputs())-len(l.Keys) <= maxInputs
	v.require(isSmall, "like has too many entries")
	v.keys(l.Keys)
	for i, notice := range l.Lacks {
		isKnown := slices.Contains([]string{NoticeMissing, NoticeConsent, NoticePaywall, NoticeNoMatch}, notice)
		v.require(isKnown && !slices.Contains(l.Lacks[:i], notice), "%.40q is not a further kind of notice", notice)
	}
	for _, marker := range l.Markers {
		v.path(JSON, marker.Path)
		isOneValue := marker.Path != "" && !strings.Contains(marker.Path, "*")
		v.require(isOneValue && len(marker.Equals) <= MaxLabel && isText(marker.Equals), "a marker is one short value")
	}
	for _, landmark := range l.Landmarks {
		v.require(len(landmark) <= maxName && isText(landmark), "a landmark must be text of up to %d bytes", maxName)
	}
	for _, name := range l.inputs() {
		v.require(v.known[template.Input+"."+name], "like names %.70q, which is no input", name)
	}
}

// IsOf reports whether the field is a part's value, or an item of it.
func (f Field) IsOf(part Part) bool {
	return strings.TrimSuffix(strings.TrimPrefix(f.Path, "/*"), "/*") == "/"+part.Name
}
