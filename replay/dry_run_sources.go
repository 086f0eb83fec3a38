package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// standIns says where the site's values in a step will come from. The other stand-ins explain themselves.
func (s showing) standIns(step skill.Step, refs []template.Ref) (all []StandIn) {
	for _, ref := range refs {
		isListed := slices.ContainsFunc(all, func(other StandIn) bool { return other.Name == standInFor(ref) })
		if ref.Scope == template.Bind && !isListed {
			all = append(all, StandIn{Name: standInFor(ref), From: s.origin(ref.Name)})
		}
	}
	if body := step.Body; body != nil {
		for _, ref := range template.Refs(body.At) {
			all = append(all, StandIn{Name: "the record that takes this change", From: s.origin(ref.Name)})
		}
		for _, ref := range template.Refs(body.Amends) {
			all = append(all, StandIn{Name: "the rest of the body", From: s.origin(ref.Name)})
		}
	}
	return all
}

// origin says in words what a binding takes, and from which response.
func (s showing) origin(name string) string {
	for _, step := range s.x.skill.Requests() {
		at := slices.IndexFunc(step.Bind, func(b skill.Binding) bool { return b.Name == name })
		if at < 0 {
			continue
		}
		binding, request := step.Bind[at], step.Method+" "+s.text(step.Path)
		text := partTaken(binding.From) + " in " + s.rowOf(binding, request)
		if chosen, hasChosen := s.x.call.Inputs[name]; hasChosen {
			text += fmt.Sprintf(", for which you chose %q", chosen)
		}
		return text
	}
	return "the input " + name
}

var (
	controlName = lazyregexp.New(`\[name="([^"]+)"\]`)
	columnPlace = lazyregexp.New(`^t[dh]:nth-child\((\d+)\)`)
)

// partTaken names what a selector takes from a response, or from a row of it.
func partTaken(from skill.Selector) (part string) {
	control := controlName().FindStringSubmatch(from.Rows + " " + from.Path)
	switch {
	case from.In == skill.Header && from.Path == extract.FinalURL:
		part = "the final address"
	case from.In == skill.Header:
		part = "the header " + from.Path
	case from.In == skill.Script:
		part = "the page's scripts"
	case from.In == skill.Text:
		part = "the text"
	case from.In != skill.HTML && from.Path == "":
		part = "the whole record"
	case from.In != skill.HTML:
		part = "the " + fieldName(from.Path)
	case from.Attr == "href":
		part = "the link"
	case from.Attr == "action":
		part = "the form's address"
	case control != nil:
		part = "the value of " + control[1]
	case from.Attr != "":
		part = "the attribute " + from.Attr
	default:
		part = strings.TrimSuffix("the text of "+from.Path, " of ")
	}
	if from.Param != "" {
		part = "the parameter " + from.Param + " of " + part
	}
	if from.Pattern != "" {
		part = "part of " + part
	}
	return part
}

// fieldName writes the pointer /owner/name as owner.name.
func fieldName(pointer string) string { return strings.Join(skill.PointerKeys(pointer)[1:], ".") }

// rowOf says which row of a request's answer a binding reads, if it reads one.
func (s showing) rowOf(binding skill.Binding, request string) string {
	from := binding.From
	row, article := "row", "the"
	if strings.HasSuffix(from.Rows, "option") {
		row = "option"
	}
	if binding.Each {
		article = "each"
	}
	var conditions []string
	for _, match := range from.Where {
		conditions = append(conditions, s.condition(from.In, match))
	}
	switch {
	case from.Rows == "":
		return "the answer to " + request
	case len(conditions) == 0 && !binding.Each:
		return fmt.Sprintf("the only %s of %s", row, request)
	default:
		return strings.TrimSpace(fmt.Sprintf("%s %s of %s %s", article, row, request, strings.Join(conditions, " and ")))
	}
}

func (s showing) condition(format string, match skill.Match) string {
	refs := template.Refs(match.Value)
	subject := "text"
	switch {
	case match.Path == "":
	case format != skill.HTML:
		subject = fieldName(match.Path)
	case len(refs) == 1:
		// A skill does not keep a page's headings, so a cell goes by the name of the input that it is compared with.
		subject = refs[0].Name
	}
	if column := columnPlace().FindStringSubmatch(match.Path); column != nil {
		subject += " (column " + column[1] + ")"
	}
	verb := map[string]string{skill.Equals: "is", skill.Contains: "contains", skill.Overlaps: "contains, or is part of,"}[match.Is]
	if len(refs) == 1 && refs[0].Scope == template.Input && s.x.skill.IsList(refs[0]) {
		return fmt.Sprintf("whose %s %s one of %q", subject, verb, template.Items(s.x.call.Inputs[refs[0].Name]))
	}
	return fmt.Sprintf("whose %s %s %s", subject, verb, strconv.Quote(s.text(match.Value)))
}
