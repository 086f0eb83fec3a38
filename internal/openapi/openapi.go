// Package openapi holds the part of OpenAPI 3.1 that is needed to describe a server or a site.
package openapi

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Document describes one server.
type Document struct {
	Version    string                           `json:"openapi"`
	Info       Info                             `json:"info"`
	Servers    []Server                         `json:"servers,omitempty"`
	Security   []Requirement                    `json:"security,omitempty"`
	Paths      map[string]map[string]*Operation `json:"paths"`
	Components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas,omitempty"`
		SecuritySchemes map[string]SecurityScheme     `json:"securitySchemes"`
	} `json:"components"`
}

// Info names a document.
type Info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
}

// A Server is the address that paths are relative to.
type Server struct {
	URL string `json:"url"`
}

// New returns a document with no operations.
func New(info Info, serverURLs ...string) *Document {
	doc := &Document{Version: "3.1.0", Info: info, Paths: map[string]map[string]*Operation{}}
	for _, url := range serverURLs {
		doc.Servers = append(doc.Servers, Server{url})
	}
	doc.Components.Schemas = map[string]*jsonschema.Schema{}
	return doc
}

// Add puts an operation under a pattern such as "GET /skills/{id}".
func (d *Document) Add(pattern string, op *Operation) {
	method, path, _ := strings.Cut(pattern, " ")
	if d.Paths[path] == nil {
		d.Paths[path] = map[string]*Operation{}
	}
	d.Paths[path][strings.ToLower(method)] = op
}

// A Requirement names a SecurityScheme.
type Requirement map[string][]string

// A SecurityScheme is a way for a caller to show who it is.
type SecurityScheme struct {
	Type        string `json:"type"`
	Scheme      string `json:"scheme,omitempty"`
	In          string `json:"in,omitempty"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
}

// An Operation is one method on one path.
type Operation struct {
	ID          string              `json:"operationId"`
	Description string              `json:"description"`
	Servers     []Server            `json:"servers,omitempty"`
	Security    []Requirement       `json:"security,omitempty"`
	Parameters  []Parameter         `json:"parameters,omitempty"`
	RequestBody *Message            `json:"requestBody,omitempty"`
	Responses   map[string]*Message `json:"responses"`
}

// A Parameter is a value in the path, the query or a header.
type Parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required"`
	Schema   *jsonschema.Schema `json:"schema"`
}

// A Message is a request's body, or a response.
type Message struct {
	Description string             `json:"description"`
	Required    bool               `json:"required,omitempty"`
	Content     map[string]content `json:"content,omitempty"`
}

type content struct {
	Schema *jsonschema.Schema `json:"schema"`
}

// JSON returns a message of plain JSON.
func JSON(description string, schema *jsonschema.Schema) *Message {
	return Typed("application/json", description, schema)
}

// Typed returns a message of any media type.
func Typed(mediaType, description string, schema *jsonschema.Schema) *Message {
	return &Message{Description: description, Content: map[string]content{mediaType: {schema}}}
}
