package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/openapi"
	"github.com/wayfare-market/wayfare/internal/version"
)

// newDocument holds only operations, since a model is often given one as its tools.
func newDocument(title, host string, operations []operation) *openapi.Document {
	doc := openapi.New(openapi.Info{Title: title, Version: version.Current()}, "http://"+host)
	doc.Security = []openapi.Requirement{{"token": {}}}
	doc.Components.SecuritySchemes = map[string]openapi.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	for _, op := range operations {
		doc.Add(op.route, op.describe())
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

func (op operation) describe() *openapi.Operation {
	method, path, _ := strings.Cut(op.route, " ")
	input := op.input()
	e := &openapi.Operation{ID: op.name, Description: op.description, Responses: map[string]*openapi.Message{
		"200": openapi.JSON("The output.", op.output()), "default": openapi.JSON("A refusal.", schemaFor[errorBody]()),
	}}
	body := input.CloneSchemas()
	for _, name := range input.PropertyOrder {
		in := "query"
		if slices.Contains(wildcardsOf(path), name) {
			in = "path"
		} else if method == http.MethodPost {
			continue
		}
		e.Parameters = append(e.Parameters, openapi.Parameter{
			Name: name, In: in, Required: in == "path", Schema: input.Properties[name],
		})
		delete(body.Properties, name)
		body.Required = slices.DeleteFunc(slices.Clone(body.Required), func(other string) bool { return other == name })
	}
	if len(body.Properties) > 0 {
		e.RequestBody = openapi.JSON("The input.", body)
	}
	return e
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
	operations, err := s.siteOperations(site)
	if err != nil {
		fail(w, err)
		return
	}
	reply(w, http.StatusOK, newDocument(site, r.Host, operations))
}
