package skill

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/skill/template"
)

// TypeFile is the type of an input whose value is the path of a file on the caller's machine. In a template it stands
// for the file's name without its folders, so no site learns the path.
const TypeFile = "file"

// AsFile is the outcome that saves the last response as a file, and gives its path, name, size, type and hash.
const AsFile = "file"

// ContentFilter sends an input as a file: the content of a file input, or the text of any other. It must be the whole
// of a multipart field or of a text body, unless an [Embedding] follows it.
const ContentFilter = "content"

// ContentOf returns the name of the input, if text is a template that sends one as a file.
func ContentOf(text string) (input string, ok bool) {
	parts, _ := template.Parse(text)
	if len(parts) != 1 || parts[0].Ref == nil {
		return "", false
	}
	ref := parts[0].Ref
	return ref.Name, ref.Scope == template.Input && slices.Equal(ref.Filters, []string{ContentFilter})
}

// Uploads returns the inputs that the step sends as files.
func (s Step) Uploads() (inputs []string) {
	var texts []string
	switch {
	case s.Body == nil:
	case s.Body.Kind == Text:
		texts = append(texts, s.Body.Text)
	case s.Body.Kind == Multipart:
		for _, field := range s.Body.Fields {
			texts = append(texts, field.Value)
		}
	}
	for _, text := range texts {
		if name, ok := ContentOf(text); ok {
			inputs = append(inputs, name)
		}
	}
	for _, ref := range s.Embedded() {
		inputs = append(inputs, ref.Name)
	}
	return inputs
}

// MovesFiles reports whether the skill takes a file, or gives one.
func (s *Skill) MovesFiles() bool {
	return s.Outcome.As == AsFile || slices.ContainsFunc(s.Inputs, func(in Input) bool { return in.Type == TypeFile })
}

// FileName is the name under which an input that is no file is sent as one.
func (in Input) FileName() string { return "upload." + cmp.Or(in.Extension, "txt") }

var extensionPattern = newPattern(`^[a-z0-9]*$`, 8)

// ValidExtension reports whether text can be an Input's Extension.
func ValidExtension(text string) bool { return extensionPattern.MatchString(text) }

func (v *validator) files(s *Skill) {
	var uploaded []string
	for i, step := range s.Requests() {
		filtered := 0
		for _, text := range step.templates() {
			for _, ref := range template.Refs(text) {
				v.fileFilters(s, ref)
				if ref.Has(ContentFilter) {
					filtered++
				}
			}
		}
		v.require(filtered == len(step.Uploads()),
			"the filter content takes an input, alone, as the whole of a multipart field or a text body, "+
				"or, with text, base64, base64url or dataurl after it, as the whole of a JSON string or a form's field")
		// The steps that open a session may be repeated, and need no confirmation.
		opensSession := i < len(s.Visit)+len(s.SignIn)+len(s.Refresh)
		v.require(filtered == 0 || !opensSession, "only its steps can send a file, and not visit, sign_in or refresh")
		uploaded = append(uploaded, step.Uploads()...)
	}
	for _, in := range s.Inputs {
		v.require(ValidExtension(in.Extension), "an extension is up to 8 lower-case letters and digits")
		if in.Type == TypeFile {
			// A default would let the skill's author choose which file is read.
			v.require(in.Required, "the file %s must be a required input", in.Name)
			v.require(slices.Contains(uploaded, in.Name), "no step sends the content of the file %s", in.Name)
		}
	}
	v.require(s.Outcome.As != AsFile || s.Paging == nil, "a file has no pages")
}
