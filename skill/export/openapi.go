package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/wayfare-market/wayfare/internal/openapi"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An openAPIFile is an OpenAPI document with Wayfare's extensions.
type openAPIFile struct {
	openapi.Document
	Auth  *skill.Auth  `json:"x-auth,omitempty"`
	Graph []skill.Edge `json:"x-graph,omitempty"`
}

var mediaTypes = map[string]string{
	skill.JSON: "application/json", skill.XML: "application/xml", skill.HTML: "text/html", skill.Text: "text/plain",
	skill.Form: "application/x-www-form-urlencoded", skill.Multipart: "multipart/form-data",
}

func newMessage(description, kind string, body *jsonschema.Schema) *openapi.Message {
	if media := mediaTypes[kind]; media != "" {
		return openapi.Typed(media, description, orAnyValue(body))
	}
	return &openapi.Message{Description: description}
}

var openAPIMethods = words.NewSet("get put post delete options head patch")

// openAPI describes the call that the local API serves, and each of the site's routes.
func openAPI(s, call *skill.Skill) openAPIFile {
	// The document has no server of its own: each of the site's operations names its origin.
	doc := openapi.New(openapi.Info{Title: s.Name, Version: s.Digest()})
	doc.Components.SecuritySchemes = map[string]openapi.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	doc.Add("POST /v1/skills/"+call.ID+"/run", runOperation(call))
	steps := s.Requests()
	for i, step := range steps {
		path, op := siteOperation(s, step, i == len(steps)-1)
		op.ID = s.Name + "-request-" + strconv.Itoa(i+1)
		method := strings.ToLower(step.Method)
		if !openAPIMethods[method] {
			method = "x-" + method
		}
		// OpenAPI allows one operation for a method and path, so a fragment tells the others apart.
		if _, taken := doc.Paths[path][method]; taken {
			path += "#" + strconv.Itoa(i+1)
		}
		doc.Add(method+" "+path, op)
	}
	return openAPIFile{Document: *doc, Auth: s.Auth, Graph: graph.Edges(s)}
}

func runOperation(s *skill.Skill) *openapi.Operation {
	inputs := objectOf(s.Inputs, func(in skill.Input) *jsonschema.Schema {
		return &jsonschema.Schema{Type: skill.TypeString, Description: strings.TrimSpace(in.Description + " (" + in.Type + ")")}
	})
	text, flag := &jsonschema.Schema{Type: skill.TypeString}, &jsonschema.Schema{Type: skill.TypeBoolean}
	call := &jsonschema.Schema{Type: skill.TypeObject, Properties: map[string]*jsonschema.Schema{
		"inputs": inputs, "confirm": flag, "resume": text, "pages": {Type: skill.TypeInteger},
	}}
	if s.Outcome.As == skill.AsFile {
		call.Properties["save_to"], call.Required = text, []string{"save_to"}
	}
	run := &jsonschema.Schema{Type: skill.TypeObject, Required: []string{"status"}, Properties: map[string]*jsonschema.Schema{
		"status": text, "via": text, "code": text, "reason": text, "next": text, "resume": text, "empty": flag, "more": flag,
		"effects": {Type: skill.TypeArray, Items: text}, "result": orAnyValue(schemaOf("", s.Outcome.ShownFields())),
	}}
	return &openapi.Operation{
		ID:          s.Name,
		Description: "Its author describes it as " + quote(s.Description),
		Security:    []openapi.Requirement{{"token": {}}},
		RequestBody: openapi.JSON("The call.", call),
		Responses:   map[string]*openapi.Message{"200": openapi.JSON("How the run ended.", run)},
	}
}

func siteOperation(s *skill.Skill, step skill.Step, isOutcome bool) (path string, op *openapi.Operation) {
	op = &openapi.Operation{
		Description: "Its author describes it as " + quote(step.Description) + waiting(step),
		Servers:     []openapi.Server{{URL: step.Origin}},
		Responses:   map[string]*openapi.Message{"2XX": response(s, step, isOutcome)},
	}
	add := func(in, name, value string) {
		if !slices.ContainsFunc(op.Parameters, func(p openapi.Parameter) bool { return p.In == in && p.Name == name }) {
			op.Parameters = append(op.Parameters, openapi.Parameter{
				Name: name, In: in, Required: in == "path" || !isOptional(s, value), Schema: valueSchema(s, value),
			})
		}
	}
	parts, _ := template.Parse(step.Path) // Validate refuses a path that fails here.
	for _, part := range parts {
		if part.Ref == nil {
			path += strings.NewReplacer("{", "%7B", "}", "%7D").Replace(part.Text)
			continue
		}
		// OpenAPI allows a name once in a path.
		name := part.Ref.Name
		for strings.Contains(path, "{"+name+"}") {
			name += "_"
		}
		add("path", name, part.Ref.String())
		path += "{" + name + "}"
	}
	for _, pair := range step.Query {
		add("query", pair.Name, pair.Value)
	}
	for _, pair := range step.Headers {
		if pair.Cookie {
			add("cookie", pair.Name, pair.Value)
		} else {
			add("header", pair.Name, pair.Value)
		}
	}
	if step.Body != nil {
		op.RequestBody = newMessage("The request's body.", step.Body.Kind, bodySchema(s, *step.Body))
	}
	for _, refusal := range step.Errors {
		kind := ""
		if len(refusal.Fields) > 0 {
			kind = skill.JSON
		}
		op.Responses[strconv.Itoa(refusal.Status)] = newMessage("A refusal that was seen.", kind, schemaOf("", refusal.Fields))
	}
	return path, op
}

// response describes what the skill reads from a step's response.
func response(s *skill.Skill, step skill.Step, isOutcome bool) *openapi.Message {
	kind, body := "", &jsonschema.Schema{}
	if from := s.Outcome.From; isOutcome {
		if kind = from.In; s.Outcome.As == skill.AsData {
			body = schemaOf(cmp.Or(strings.TrimSuffix(from.Rows, "/*"), from.Path), s.Outcome.Fields)
		}
	}
	for _, binding := range step.Bind {
		if kind = cmp.Or(kind, binding.From.In); binding.From.In == skill.JSON || binding.From.In == skill.XML {
			schemaAt(body, binding.From.Rows+binding.From.Path).Description = "Gives " + binding.Name + "."
		}
	}
	return newMessage("The parts of the response that the skill knows.", kind, body)
}
