package local

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A document is OpenAPI 3.1. It holds only operations, since a model is often given one as its tools.
type document struct {
	Version string `json:"openapi"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Servers    []map[string]string            `json:"servers"`
	Security   []map[string][]string          `json:"security"`
	Paths      map[string]map[string]endpoint `json:"paths"`
	Components struct {
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	} `json:"components"`
}

type endpoint struct {
	ID          string              `json:"operationId"`
	Description string              `json:"description"`
	Parameters  []parameter         `json:"parameters,omitempty"`
	RequestBody *message            `json:"requestBody,omitempty"`
	Responses   map[string]*message `json:"responses"`
}

type parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required"`
	Schema   *jsonschema.Schema `json:"schema"`
}

type message struct {
	Description string                                   `json:"description"`
	Content     map[string]map[string]*jsonschema.Schema `json:"content"`
}

func newMessage(description string, schema *jsonschema.Schema) *message {
	return &message{description, map[string]map[string]*jsonschema.Schema{"application/json": {"schema": schema}}}
}

func newDocument(title, host string, operations []operation) *document {
	doc := &document{
		Version: "3.1.0", Servers: []map[string]string{{"url": "http://" + host}},
		Security: []map[string][]string{{"token": {}}}, Paths: map[string]map[string]endpoint{},
	}
	doc.Info.Title, doc.Info.Version = title, version()
	doc.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	for _, op := range operations {
		doc.add(op)
	}
	return doc
}

func wildcardsOf(route string) (names []string) {
	for segment := range strings.SplitSeq(route, "/") {
		if name, ok := strings.CutPrefix(segment, "{"); ok {
			names = append(names, strings.TrimSuffix(name, "}"))
		}
	}
	return names
}

func (doc *document) add(op operation) {
	method, path, _ := strings.Cut(op.route, " ")
	input := op.input()
	e := endpoint{ID: op.name, Description: op.description, Responses: map[string]*message{
		"200": newMessage("The output.", op.output()), "default": newMessage("A refusal.", schemaFor[refusal]()),
	}}
	body := input.CloneSchemas()
	for _, name := range input.PropertyOrder {
		in := "query"
		if slices.Contains(wildcardsOf(path), name) {
			in = "path"
		} else if method == http.MethodPost {
			continue
		}
		e.Parameters = append(e.Parameters, parameter{name, in, in == "path", input.Properties[name]})
		delete(body.Properties, name)
		body.Required = slices.DeleteFunc(slices.Clone(body.Required), func(other string) bool { return other == name })
	}
	if len(body.Properties) > 0 {
		e.RequestBody = newMessage("The input.", body)
	}
	if doc.Paths[path] == nil {
		doc.Paths[path] = map[string]endpoint{}
	}
	doc.Paths[path][strings.ToLower(method)] = e
}

func (s *Service) serveOpenAPI(w http.ResponseWriter, r *http.Request) {
	reply(w, http.StatusOK, newDocument("Wayfare", r.Host, s.operations()))
}

func (s *Service) serveSiteOpenAPI(w http.ResponseWriter, r *http.Request) {
	site, err := siteNamed(r.PathValue("site"))
	if err != nil {
		fail(w, err)
		return
	}
	skills, err := s.skillsOf(site)
	if err != nil {
		fail(w, err)
		return
	}
	doc := newDocument(site, r.Host, s.sharedOperations())
	for name, sk := range toolNames(skills) {
		doc.add(s.skillOperation(name, sk))
	}
	reply(w, http.StatusOK, doc)
}
