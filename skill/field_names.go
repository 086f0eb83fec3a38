package skill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A FieldName gives the field at Path another name. Checks and proofs go by the site's own names, so the new ones are
// put in last, by Outcome.WithNames.
type FieldName struct {
	Path string `yaml:"path" json:"path"`
	As   string `yaml:"as" json:"as"`
}

func (v *validator) fieldNames(o Outcome) {
	v.require(len(o.Names) <= MaxParts, "it renames more than %d fields", MaxParts)
	renamed, shown := map[string]bool{}, map[string]string{}
	for _, name := range o.Names {
		v.path(JSON, name.Path)
		v.require(name.Path != "" && !strings.HasSuffix(name.Path, "/*"), "only a member of an object can be renamed")
		v.require(template.IsName(name.As), "%.70q is not a name of up to 64 bytes of letters, digits, spaces, _ and -", name.As)
		v.require(!renamed[name.Path], "the field %q is renamed twice", name.Path)
		renamed[name.Path] = true
	}
	if len(o.Names) == 0 || v.err != nil {
		return
	}
	for _, field := range o.Fields {
		renamed[field.Path] = true
	}
	for path := range renamed {
		as := o.ShownPath(path)
		v.require(shown[as] == "", "two fields would be called %q", as)
		shown[as] = path
	}
}

// NameAt returns the name that the field at a path was given, if any.
func (o Outcome) NameAt(path string) string {
	if at := slices.IndexFunc(o.Names, func(n FieldName) bool { return n.Path == path }); at >= 0 {
		return o.Names[at].As
	}
	return ""
}

// ShownPath returns the path that a field has once the Names are put in.
func (o Outcome) ShownPath(path string) string {
	keys := strings.Split(path, "/")
	shown := make([]string, len(keys))
	for i, key := range keys {
		shown[i] = cmp.Or(o.NameAt(strings.Join(keys[:i+1], "/")), key)
	}
	return strings.Join(shown, "/")
}

// ShownFields returns the Fields as the caller gets them.
func (o Outcome) ShownFields() []Field {
	if len(o.Names) == 0 {
		return o.Fields
	}
	shown := slices.Clone(o.Fields)
	for i, field := range shown {
		shown[i].Path = o.ShownPath(field.Path)
	}
	return shown
}

// WithNames returns a result with its fields renamed. If the site has come to use one of the new names itself,
// its member gets an underscore, so that neither value is lost.
func (o Outcome) WithNames(result json.RawMessage) json.RawMessage {
	if len(o.Names) == 0 || len(result) == 0 {
		return result
	}
	return o.appendNamed(make([]byte, 0, len(result)), result, "")
}

var keyEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (o Outcome) appendNamed(out []byte, value jsontext.Value, path string) []byte {
	holdsRenamed := slices.ContainsFunc(o.Names, func(n FieldName) bool { return strings.HasPrefix(n.Path, path+"/") })
	keys, values, ok := membersOf(value, holdsRenamed)
	if !ok {
		return append(out, value...)
	}
	if value.Kind() == '[' {
		out = append(out, '[')
		for _, item := range values {
			out = append(o.appendNamed(out, item, path+"/*"), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	paths, names := make([]string, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		paths[i] = path + "/" + keyEscapes.Replace(key)
		// An object that is keyed by ids has * in its fields' paths.
		if slices.ContainsFunc(o.Names, func(n FieldName) bool { return strings.HasPrefix(n.Path, path+"/*/") }) {
			paths[i] = path + "/*"
		}
		names[i] = o.NameAt(paths[i])
	}
	out = append(out, '{')
	for i, key := range keys {
		for names[i] == "" && (slices.Contains(names, key) || key != keys[i] && slices.Contains(keys, key)) {
			key += "_"
		}
		out, _ = jsontext.AppendQuote(out, cmp.Or(names[i], key)) // It was read as a valid string.
		out = append(o.appendNamed(append(out, ':'), values[i], paths[i]), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

// membersOf splits an object or a list, in order, if it is wanted.
func membersOf(value jsontext.Value, wanted bool) (keys []string, values []jsontext.Value, ok bool) {
	kind := value.Kind()
	if !wanted || kind != '{' && kind != '[' {
		return nil, nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = decoder.ReadToken() // It is the bracket that Kind saw.
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if kind == '{' {
			key, err := decoder.ReadToken()
			if err != nil {
				return nil, nil, false
			}
			keys = append(keys, key.String())
		}
		member, err := decoder.ReadValue()
		if err != nil {
			return nil, nil, false
		}
		values = append(values, member.Clone())
	}
	return keys, values, true
}
