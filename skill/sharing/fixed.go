package sharing

import (
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// cssName finds classes, ids and the names and values of attributes. Tag names are left out, since they are never private.
	cssName = lazyregexp.New(`([.#\[])([\pL\pN_-]+)|(")([^"]+)"`)
	// patternName skips what is syntax in a regular expression: classes, counts and escapes such as \w.
	patternName = lazyregexp.New(`\[(?:[^\]\\]|\\.)*]|\{[\d,]+}|\\.|([\pL\pN_][\pL\pN_-]*)`)
	xmlName     = lazyregexp.New(`(</?(?:[\w.-]+:)?)([\w.-]+)`)
)

// htmlAttributes are HTML's own words. In a selector they are syntax, even if the user's data has the word "name" too.
var htmlAttributes = words.NewSet("name value type id class href src rel content action selected checked")

// httpHeaders are HTTP's own names, likewise.
var httpHeaders = map[string]bool{
	"accept": true, "accept-language": true, "authorization": true, "content-type": true, "origin": true, "referer": true,
}

// eachFixed passes every InFixed constant through change, in place.
func eachFixed(s *skill.Skill, change func(name string) string) {
	s.EachStep(func(step *skill.Step) {
		step.Origin = eachSubdomain(s, step.Origin, change)
		for i, header := range step.Headers {
			if !httpHeaders[strings.ToLower(header.Name)] {
				step.Headers[i].Name = change(header.Name)
			}
			if origin, path, ok := skill.SplitReferer(header); ok {
				step.Headers[i].Value = eachSubdomain(s, origin, change) + path
			}
		}
		if step.Body != nil && step.Body.Kind == skill.XML {
			step.Body.Text = replaceLastGroup(xmlName(), step.Body.Text, change)
		}
		eachAwaited(step, change)
		for i := range step.Guards {
			eachName(&step.Guards[i].Selector, change)
			step.Guards[i].Equals = change(step.Guards[i].Equals)
			for at, allowed := range step.Guards[i].Among {
				step.Guards[i].Among[at] = change(allowed)
			}
		}
		for i := range step.Bind {
			eachName(&step.Bind[i].From, change)
		}
	})
	eachName(&s.Outcome.From, change)
	if empty := s.Outcome.Empty; empty != nil {
		empty.Within, empty.Like = namesInPath(skill.HTML, empty.Within, change), namesInPath(skill.HTML, empty.Like, change)
	}
	if p := s.Paging; p != nil {
		p.More, p.Total = namesInPath(skill.JSON, p.More, change), namesInPath(skill.JSON, p.Total, change)
		if p.List = namesInPath(skill.JSON, p.List, change); p.Next != nil {
			eachName(p.Next, change)
		}
	}
	if auth := s.Auth; auth != nil {
		for i, cookie := range auth.Cookies {
			auth.Cookies[i] = change(cookie)
		}
		for i, stored := range auth.Stored {
			auth.Stored[i].Key = change(stored.Key)
		}
	}
}

// eachSubdomain passes each label before the skill's site through change, since one may name a customer's workspace.
func eachSubdomain(s *skill.Skill, origin string, change func(string) string) string {
	scheme, host, _ := strings.Cut(origin, "://")
	at := strings.LastIndex(host, "."+s.Site)
	if at < 0 {
		return origin
	}
	labels := strings.Split(host[:at], ".")
	for i, label := range labels {
		labels[i] = change(label)
	}
	return scheme + "://" + strings.Join(labels, ".") + host[at:]
}

func eachName(sel *skill.Selector, change func(string) string) {
	sel.Rows, sel.Path = namesInPath(sel.In, sel.Rows, change), namesInPath(sel.In, sel.Path, change)
	if sel.Param = change(sel.Param); !htmlAttributes[sel.Attr] {
		sel.Attr = change(sel.Attr)
	}
	sel.Pattern = replaceLastGroup(patternName(), sel.Pattern, change)
	for i, match := range sel.Where {
		sel.Where[i].Path = namesInPath(sel.In, match.Path, change)
		sel.Where[i].Value = namesInTemplate(match.Value, change)
	}
}

// namesInTemplate passes a template that is compared, and not sent, through change: whole, or else the literal text
// beside its placeholders.
func namesInTemplate(text string, change func(string) string) string {
	if len(template.Refs(text)) == 0 {
		return change(text)
	}
	return new(rewriter).template(text, func(marked string) string {
		return literalRun().ReplaceAllStringFunc(marked, change)
	})
}

func namesInPath(in, path string, change func(string) string) string {
	if in == skill.HTML {
		return cssName().ReplaceAllStringFunc(path, func(named string) string {
			if attribute, isAttribute := strings.CutPrefix(named, "["); isAttribute && htmlAttributes[attribute] {
				return named
			}
			return replaceLastGroup(cssName(), named, change)
		})
	}
	keys := strings.Split(path, "/")
	for i, plain := range skill.PointerKeys(path) {
		if changed := change(plain); changed != plain {
			keys[i] = changed
		}
	}
	return strings.Join(keys, "/")
}

// replaceLastGroup changes, in each match, the last group that took part in it.
func replaceLastGroup(pattern *regexp.Regexp, text string, change func(string) string) string {
	var out strings.Builder
	done := 0
	for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for group := len(m) - 2; group > 0; group -= 2 {
			if m[group] >= 0 {
				out.WriteString(text[done:m[group]] + change(text[m[group]:m[group+1]]))
				done = m[group+1]
				break
			}
		}
	}
	return out.String() + text[done:]
}
