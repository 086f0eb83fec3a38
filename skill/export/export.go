// Package export describes a skill for other tools: as SKILL.md, a TypeScript module, OpenAPI and JSON Schema.
//
// Files are written only from a skill's shape, so they hold no local value. An author's prose is always quoted,
// so that it stays data in each file's language.
package export

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

//go:embed templates
var templateFiles embed.FS

var exportTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote, "tsType": tsType, "join": strings.Join}).
		ParseFS(templateFiles, "templates/*"))
})

// quote writes a seller's prose as a JSON string, which is one line, and is also a string in YAML and TypeScript.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	var safe strings.Builder
	for _, r := range string(quoted) {
		// Readers of front matter end it at any "---", and YAML refuses much of what cannot be printed.
		endsFrontMatter := r == '-' && strings.HasSuffix(safe.String(), "--")
		if endsFrontMatter || r == '`' || r == '|' || r <= 0xffff && !unicode.IsPrint(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func tsType(inputType string) string {
	if inputType == skill.TypeInteger {
		return skill.TypeNumber
	}
	if inputType == skill.TypeFile {
		return skill.TypeString
	}
	if inputType == skill.TypeArray {
		return "string[]"
	}
	return inputType
}

// Usage returns the command that runs the skill, with its required inputs.
func Usage(s *skill.Skill) string {
	usage := "wayfare run " + s.ID
	for _, in := range s.Inputs {
		if in.Required {
			usage += " --input " + InputArgument(in.Name, strings.ToUpper(in.Name))
		}
	}
	if effects.MayWrite(s) {
		usage += " --confirm"
	}
	return usage
}

// InputArgument writes NAME=PLACEHOLDER as one word of a command. A name may hold spaces, but never a quote.
func InputArgument(name, placeholder string) string {
	if strings.Contains(name, " ") {
		return `"` + name + "=" + placeholder + `"`
	}
	return name + "=" + placeholder
}

// A manual is what the templates describe: a shape's requests, and the call that runs it on this machine.
type manual struct {
	*skill.Skill
	Call   *skill.Skill
	Usage  string
	Writes bool
	Edges  []skill.Edge
}

// Files returns skill.yaml, SKILL.md, api.ts and openapi.json, by name.
func Files(shape sharing.Shape) (map[string][]byte, error) {
	s, call := shape.Skill(), shape.Skill()
	call.ID, call.Inputs = shape.LocalCall()
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if s.Rendered {
		return nil, skill.ErrRendered
	}
	source, err := shape.Marshal()
	if err != nil {
		return nil, err
	}
	var description bytes.Buffer
	if err := json.Indent(&description, encode(openAPI(s, call)), "", "  "); err != nil {
		return nil, fmt.Errorf("write openapi.json: %w", err)
	}
	files := map[string][]byte{"skill.yaml": source, "openapi.json": description.Bytes()}
	described := manual{Skill: s, Call: call, Usage: Usage(call), Writes: effects.MayWrite(s), Edges: graph.Edges(s)}
	for _, name := range []string{"SKILL.md", "api.ts"} {
		var out bytes.Buffer
		if err := exportTemplates().ExecuteTemplate(&out, name+".tmpl", described); err != nil {
			return nil, fmt.Errorf("write %s: %w", name, err)
		}
		files[name] = out.Bytes()
	}
	return files, nil
}
