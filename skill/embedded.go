package skill

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// One of these filters, or Base64 or Base64URL, follows ContentFilter to embed a file in a JSON string or a form's field.
const (
	TextFilter    = "text"
	DataURLFilter = "dataurl"
)

// These filters give what a page may send beside a file. Each comes first, and only on a file input.
const (
	SizeFilter      = "size"
	MediaTypeFilter = "mediatype"
	StemFilter      = "stem"
	ExtensionFilter = "extension"
)

// MaxEmbeddedBytes is the size of the largest file that is embedded. Its request is built in memory.
const MaxEmbeddedBytes = 10 << 20

var (
	embeddings = []string{TextFilter, DataURLFilter, Base64, Base64URL}
	fileFacts  = []string{SizeFilter, MediaTypeFilter, StemFilter, ExtensionFilter}
)

// Embedding returns the filter that says how a placeholder embeds a file, and "" for any other placeholder.
func Embedding(ref template.Ref) string {
	if ref.Scope != template.Input || len(ref.Filters) != 2 || ref.Filters[0] != ContentFilter ||
		!slices.Contains(embeddings, ref.Filters[1]) {
		return ""
	}
	return ref.Filters[1]
}

// FileFact returns the filter by which a placeholder asks for a fact about a file, and "" for any other placeholder.
func FileFact(ref template.Ref) string {
	if ref.Scope != template.Input || len(ref.Filters) == 0 || !slices.Contains(fileFacts, ref.Filters[0]) {
		return ""
	}
	return ref.Filters[0]
}

// EmbeddedIn returns the placeholder, if text is a template that is one embedded file and nothing else.
func EmbeddedIn(text string) (ref template.Ref, ok bool) {
	parts, _ := template.Parse(text)
	if len(parts) != 1 || parts[0].Ref == nil || Embedding(*parts[0].Ref) == "" {
		return ref, false
	}
	return *parts[0].Ref, true
}

// Embedded returns the placeholders of the files that the step embeds in its body.
func (s Step) Embedded() (refs []template.Ref) {
	if s.Body == nil {
		return nil
	}
	add := func(text string) {
		if ref, ok := EmbeddedIn(text); ok {
			refs = append(refs, ref)
		}
	}
	for _, field := range s.Body.Fields {
		add(field.Value)
	}
	if s.Body.Kind == JSON && slices.ContainsFunc(template.Refs(s.Body.Text), func(ref template.Ref) bool { return ref.Has(ContentFilter) }) {
		for text := range span.Strings(template.QuoteBare(s.Body.Text)) {
			add(text.Value)
		}
	}
	return refs
}

// fileFilters keeps the filters that read a file away from every other value, which they would leave as it is.
func (v *validator) fileFilters(s *Skill, ref template.Ref) {
	for i, filter := range ref.Filters {
		if isEmbedding := slices.Contains(embeddings, filter); isEmbedding || slices.Contains(fileFacts, filter) {
			in, _ := s.Input(ref.Name)
			isInPlace := isEmbedding && Embedding(ref) != "" || i == 0 && FileFact(ref) != ""
			v.require(isInPlace && in.Type == TypeFile, "the filter %s is out of place: it takes a file input, or its content", filter)
		}
	}
}
