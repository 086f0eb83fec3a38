package skill

import "strings"

type openAPI struct {
	Version string `json:"openapi"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Paths      map[string]map[string]operation `json:"paths"`
	Security   []map[string][]string           `json:"security"`
	Components struct {
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	} `json:"components"`
}

type operation struct {
	ID          string             `json:"operationId"`
	Description string             `json:"description"`
	RequestBody message            `json:"requestBody"`
	Responses   map[string]message `json:"responses"`
}

type message struct {
	Description string                        `json:"description"`
	Content     map[string]map[string]*schema `json:"content"`
}

type schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *schema            `json:"items,omitempty"`
}

func jsonMessage(description string, body *schema) message {
	return message{Description: description, Content: map[string]map[string]*schema{"application/json": {"schema": body}}}
}

// openAPI describes the skill as the local API serves it.
func (s *Skill) openAPI() openAPI {
	inputs := &schema{Type: TypeObject, Properties: map[string]*schema{}}
	for _, in := range s.Inputs {
		inputs.Properties[in.Name] = &schema{Type: TypeString, Description: strings.TrimSpace(in.Description + " (" + in.Type + ")")}
		if in.Required {
			inputs.Required = append(inputs.Required, in.Name)
		}
	}
	call := &schema{Type: TypeObject, Properties: map[string]*schema{"inputs": inputs, "confirm": {Type: TypeBoolean, Description: "Allows a write."}}}
	run := &schema{Type: TypeObject, Required: []string{"status"}, Properties: map[string]*schema{
		"status": {Type: TypeString}, "via": {Type: TypeString}, "reason": {Type: TypeString}, "result": schemaOf(s.Outcome.Fields),
	}}
	doc := openAPI{Version: "3.1.0", Security: []map[string][]string{{"token": {}}}}
	doc.Info.Title, doc.Info.Version = s.Name, s.Digest()
	doc.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	doc.Paths = map[string]map[string]operation{"/v1/skills/" + s.ID + "/run": {"post": {
		ID: s.Name, Description: "Its author describes it as " + quote(s.Description),
		RequestBody: jsonMessage("The call.", call),
		Responses:   map[string]message{"200": jsonMessage("How the run ended.", run)},
	}}}
	return doc
}

// schemaOf nests the fields. It gives their types as descriptions, since any value may also be null.
func schemaOf(fields []Field) *schema {
	root := &schema{}
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, field := range fields {
		node := root
		for _, step := range strings.Split(field.Path, "/")[1:] {
			node = node.child(unescape.Replace(step))
		}
		node.Description = field.Type
	}
	return root
}

func (s *schema) child(step string) *schema {
	if step == "*" {
		if s.Items == nil {
			s.Items = &schema{}
		}
		return s.Items
	}
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	if s.Properties[step] == nil {
		s.Properties[step] = &schema{}
	}
	return s.Properties[step]
}
