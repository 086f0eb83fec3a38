package skill

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"
	"unicode"
)

//go:embed templates
var templateFiles embed.FS

var exportTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote, "tsType": tsType, "join": strings.Join}).
		ParseFS(templateFiles, "templates/*"))
})

// quote keeps a seller's prose data: a JSON string is one line, and is also a YAML and a TypeScript string.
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
	if inputType == TypeInteger {
		return TypeNumber
	}
	return inputType
}

// Usage returns the command that runs the skill, with its required inputs.
func (s *Skill) Usage() string {
	usage := "wayfare run " + s.ID
	for _, in := range s.Inputs {
		if in.Required {
			usage += " --input " + in.Name + "=" + strings.ToUpper(in.Name)
		}
	}
	if s.Writes() {
		usage += " --confirm"
	}
	return usage
}

// CalledAs returns the shape with another id in its instructions for calling the skill on this machine.
func (h Shape) CalledAs(id string) Shape {
	h.localID = id
	return h
}

// A manual is what the exported files describe: the shape's requests, and the call that runs it on this machine.
type manual struct {
	*Skill
	Call *Skill
}

// Files returns skill.yaml, SKILL.md, api.ts and openapi.json, by name.
func (h Shape) Files() (map[string][]byte, error) {
	s, call := h.skill, *h.skill
	call.ID, call.Inputs = h.localID, h.localInputs
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if s.Rendered {
		return nil, ErrRendered
	}
	files := map[string][]byte{}
	var err error
	if files["skill.yaml"], err = h.Marshal(); err != nil {
		return nil, err
	}
	if files["openapi.json"], err = json.MarshalIndent(s.openAPI(&call), "", "  "); err != nil {
		return nil, fmt.Errorf("write openapi.json: %w", err)
	}
	for _, name := range []string{"SKILL.md", "api.ts"} {
		var out bytes.Buffer
		if err := exportTemplates().ExecuteTemplate(&out, name+".tmpl", manual{s, &call}); err != nil {
			return nil, fmt.Errorf("write %s: %w", name, err)
		}
		files[name] = out.Bytes()
	}
	return files, nil
}
