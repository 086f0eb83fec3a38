package stock

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// An Endpoint is one operation of an API.
type Endpoint struct {
	ID          string `json:"id"`
	Domain      string `json:"domain"`
	Method      string `json:"method"`
	Path        string `json:"path"`
	Description string `json:"description"`
}

const (
	maxNameBytes        = 60
	maxDescriptionBytes = 2000
)

var (
	pathPart  = regexp.MustCompile(`\{[^{}]*\}|[^\w/.~-]`)
	control   = regexp.MustCompile(`\p{Cc}`)
	asciiWord = regexp.MustCompile(`[a-z0-9]+`)
)

// Skill returns the skill of one step that calls e, with an input for each variable of its path.
func (e Endpoint) Skill(id string) (*skill.Skill, error) {
	origin, err := skill.OriginOf("https://" + strings.TrimSpace(e.Domain))
	if err != nil {
		return nil, fmt.Errorf("%q is not a domain", e.Domain)
	}
	description := words.Squeeze(control.ReplaceAllString(e.Description, " "))
	s := &skill.Skill{
		Format: skill.Format, ID: id, Name: cmp.Or(slug(e.Path, "-"), "call"),
		Description: strings.ToValidUTF8(description[:min(len(description), maxDescriptionBytes)], ""),
		Outcome:     skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}
	if s.Site, err = skill.SiteOf(origin); err != nil {
		return nil, err
	}
	path := pathPart.ReplaceAllStringFunc("/"+strings.TrimPrefix(e.Path, "/"), func(part string) string {
		if len(part) == 1 || part[0] != '{' {
			return strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
		}
		name := cmp.Or(strings.TrimLeft(slug(part, "_"), "0123456789"), "value")
		if !slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name }) {
			s.Inputs = append(s.Inputs, skill.Input{Name: name, Type: skill.TypeString, Required: true})
		}
		return "${input." + name + "}"
	})
	method := cmp.Or(strings.ToUpper(strings.TrimSpace(e.Method)), http.MethodGet)
	if method == http.MethodTrace || method == http.MethodConnect {
		// No skill may send these, and the method plays no part in search.
		method = http.MethodPost
	}
	s.Steps = []skill.Step{{Method: method, Origin: origin, Path: path}}
	return s, s.Validate()
}

// slug joins as many of text's words as a name holds.
func slug(text, separator string) string {
	var name string
	for _, word := range asciiWord.FindAllString(strings.Join(words.Of(text), " "), -1) {
		if len(name)+len(word) < maxNameBytes {
			name += separator + word
		}
	}
	return strings.TrimPrefix(name, separator)
}
