package skill

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Parameter is one named template of a request.
type Parameter struct {
	// Place is InPath, InQuery, InHeader or InBody.
	Place Place
	// Name is a path segment's position from 1, a header's name in lower case, or a JSON Pointer with * for every item.
	// It is empty for a body of XML or text, which is one parameter.
	Name  string
	Value string
}

// Line describes the parameter without the names of its placeholders, such as "query q={input}".
func (p Parameter) Line() string {
	return string(p.Place) + " " + template.Anonymous(p.Name) + "=" + template.Anonymous(p.Value)
}

// Parameters returns every value that the request sends: those of its path, query, headers and body, in that order.
func (s Step) Parameters() []Parameter {
	var all []Parameter
	for i, segment := range strings.Split(s.Path, "/")[1:] {
		all = append(all, Parameter{InPath, strconv.Itoa(i + 1), segment})
	}
	for _, pair := range s.Query {
		all = append(all, Parameter{InQuery, pair.Name, pair.Value})
	}
	for _, pair := range s.Headers {
		all = append(all, Parameter{InHeader, strings.ToLower(pair.Name), pair.Value})
	}
	if s.Body == nil {
		return all
	}
	for _, pair := range s.Body.Fields {
		all = append(all, Parameter{InBody, pair.Name, pair.Value})
	}
	if s.Body.Kind == JSON {
		leaves, _ := jsonParameters(s.Body.Text) // Validate refuses a body that fails here.
		return append(all, leaves...)
	}
	if s.Body.Text != "" {
		all = append(all, Parameter{InBody, "", s.Body.Text})
	}
	return all
}

// jsonParameters returns the leaves of a JSON template. It fails unless every
// placeholder is inside a string or is bare, so no value can change the structure.
func jsonParameters(text string) ([]Parameter, error) {
	quoted := template.QuoteBare(text)
	var tree any
	if err := json.Unmarshal([]byte(quoted), &tree); err != nil {
		return nil, fmt.Errorf("the body is not JSON: %w", err)
	}
	if !jsontext.Value(quoted).IsValid() {
		// Servers differ in which of two equal keys they read, so a harmless value could hide a harmful one.
		return nil, errors.New("the body is not JSON with distinct keys")
	}
	var leaves []Parameter
	var walk func(path string, node any, depth int) bool
	walk = func(path string, node any, depth int) bool {
		ok := depth <= maxDepth
		switch node := node.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(node)) {
				ok = ok && len(key) <= maxName && walk(path+"/"+key, node[key], depth+1)
			}
		case []any:
			for _, item := range node {
				ok = ok && walk(path+"/*", item, depth+1)
			}
		default:
			leaves = append(leaves, Parameter{InBody, path, fmt.Sprint(node)})
		}
		return ok && len(leaves) <= maxItems
	}
	if !walk("", tree, 0) {
		return nil, fmt.Errorf("the body is past the limit of %d levels, %d values or %d bytes in a key", maxDepth, maxItems, maxName)
	}
	return leaves, nil
}

// Uses returns the names that the request takes from a scope, sorted.
// The scopes are "input", "bind", "cookie", "vault", "now" and "new".
func (s Step) Uses(scope string) []string {
	var names []string
	for _, ref := range s.Refs() {
		if ref.Scope == scope {
			names = append(names, ref.Name)
		}
	}
	return words.SortedSet(names)
}

// Refs returns the request's placeholders.
func (s Step) Refs() (refs []template.Ref) {
	for _, text := range s.templates() {
		refs = append(refs, template.Refs(text)...)
	}
	return refs
}

// templates returns every template that goes into the request.
func (s Step) templates() []string {
	texts := []string{s.Path}
	pairs := slices.Concat(s.Query, s.Headers)
	if s.Body != nil {
		pairs, texts = append(pairs, s.Body.Fields...), append(texts, s.Body.Text, s.Body.Amends, s.Body.At)
	}
	for _, pair := range pairs {
		texts = append(texts, pair.Name, pair.Value)
	}
	return texts
}
