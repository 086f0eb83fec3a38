package skill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

type openAPI struct {
	Version string `json:"openapi"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	} `json:"components"`
	Auth  *Auth  `json:"x-auth,omitempty"`
	Graph []Edge `json:"x-graph,omitempty"`
}

type operation struct {
	ID          string                `json:"operationId"`
	Description string                `json:"description"`
	Servers     []map[string]string   `json:"servers,omitempty"`
	Security    []map[string][]string `json:"security,omitempty"`
	Parameters  []argument            `json:"parameters,omitempty"`
	RequestBody *message              `json:"requestBody,omitempty"`
	Responses   map[string]*message   `json:"responses"`
}

type argument struct {
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required"`
	Schema   *schema `json:"schema"`
}

type message struct {
	Description string                        `json:"description"`
	Content     map[string]map[string]*schema `json:"content,omitempty"`
}

var mediaTypes = map[string]string{
	JSON: "application/json", XML: "application/xml", HTML: "text/html", Text: "text/plain",
	Form: "application/x-www-form-urlencoded", Multipart: "multipart/form-data",
}

func newMessage(description, kind string, body *schema) *message {
	m := &message{Description: description}
	if media := mediaTypes[kind]; media != "" {
		m.Content = map[string]map[string]*schema{media: {"schema": body}}
	}
	return m
}

var openAPIMethods = words.NewSet("get put post delete options head patch")

// openAPI describes the call that the local API serves, and each of the site's routes.
func (s *Skill) openAPI(call *Skill) openAPI {
	doc := openAPI{Version: "3.1.0", Auth: s.Auth, Graph: s.Edges()}
	doc.Info.Title, doc.Info.Version = s.Name, s.Digest()
	doc.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	doc.Paths = map[string]map[string]operation{"/v1/skills/" + call.ID + "/run": {"post": call.runOperation()}}
	steps := s.Requests()
	for i, step := range steps {
		path, op := s.siteOperation(step, i == len(steps)-1)
		op.ID = s.Name + "-request-" + strconv.Itoa(i+1)
		method := strings.ToLower(step.Method)
		if !openAPIMethods[method] {
			method = "x-" + method
		}
		// OpenAPI has one operation for a method and path, so a fragment tells the others apart.
		if _, taken := doc.Paths[path][method]; taken {
			path += "#" + strconv.Itoa(i+1)
		}
		if doc.Paths[path] == nil {
			doc.Paths[path] = map[string]operation{}
		}
		doc.Paths[path][method] = op
	}
	return doc
}

func (s *Skill) runOperation() operation {
	inputs := &schema{Type: types{TypeObject}, Properties: map[string]*schema{}}
	for _, in := range s.Inputs {
		inputs.Properties[in.Name] = &schema{Type: types{TypeString}, Description: strings.TrimSpace(in.Description + " (" + in.Type + ")")}
		if in.Required {
			inputs.Required = append(inputs.Required, in.Name)
		}
	}
	text, flag := &schema{Type: types{TypeString}}, &schema{Type: types{TypeBoolean}}
	call := &schema{Type: types{TypeObject}, Properties: map[string]*schema{
		"inputs": inputs, "confirm": flag, "resume": text, "pages": {Type: types{TypeInteger}},
	}}
	run := &schema{Type: types{TypeObject}, Required: []string{"status"}, Properties: map[string]*schema{
		"status": text, "via": text, "code": text, "reason": text, "next": text, "resume": text, "empty": flag, "more": flag,
		"effects": {Type: types{TypeArray}, Items: text}, "result": schemaOf("", s.Outcome.Fields),
	}}
	return operation{
		ID: s.Name, Description: "Its author describes it as " + quote(s.Description), Security: []map[string][]string{{"token": {}}},
		RequestBody: newMessage("The call.", JSON, call), Responses: map[string]*message{"200": newMessage("How the run ended.", JSON, run)},
	}
}

func (s *Skill) siteOperation(step Step, isOutcome bool) (string, operation) {
	op := operation{
		Description: "Its author describes it as " + quote(step.Description), Servers: []map[string]string{{"url": step.Origin}},
		Responses: map[string]*message{"2XX": s.response(step, isOutcome)},
	}
	add := func(in, name, value string) {
		if !slices.ContainsFunc(op.Parameters, func(a argument) bool { return a.In == in && a.Name == name }) {
			op.Parameters = append(op.Parameters, argument{Name: name, In: in, Required: in == "path" || !s.isOptional(value), Schema: s.valueSchema(value)})
		}
	}
	path := ""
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
		add("header", pair.Name, pair.Value)
	}
	if step.Body != nil {
		op.RequestBody = newMessage("The request's body.", step.Body.Kind, s.bodySchema(*step.Body))
	}
	for _, shape := range step.Errors {
		kind := ""
		if len(shape.Fields) > 0 {
			kind = JSON
		}
		op.Responses[strconv.Itoa(shape.Status)] = newMessage("A refusal that was seen.", kind, schemaOf("", shape.Fields))
	}
	return path, op
}

// response describes what the skill reads from a step's response.
func (s *Skill) response(step Step, isOutcome bool) *message {
	kind, body := "", &schema{}
	if from := s.Outcome.From; isOutcome {
		if kind = from.In; s.Outcome.As == AsData {
			body = schemaOf(cmp.Or(strings.TrimSuffix(from.Rows, "/*"), from.Path), s.Outcome.Fields)
		}
	}
	for _, binding := range step.Bind {
		if kind = cmp.Or(kind, binding.From.In); binding.From.In == JSON || binding.From.In == XML {
			body.at(binding.From.Rows + binding.From.Path).Description = "Gives " + binding.Name + "."
		}
	}
	return newMessage("The parts of the response that the skill knows.", kind, body)
}
