package codec

import (
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// IsDashAddress reports whether a path is the one that answers a Dash application's callbacks.
func IsDashAddress(path string) bool { return strings.HasSuffix(path, "/_dash-update-component") }

// DashPage draws the components that a Dash callback gave, each output in a div with its id. It reports false
// if the answer is better read as JSON: it has no component, or it has data such as a DataTable's rows or a figure.
func DashPage(answer any) (string, bool) {
	outputs, _ := Shallow(member(answer, "response")).(map[string]any)
	var d dashDrawing
	for _, id := range slices.Sorted(maps.Keys(outputs)) {
		d.element("div", map[string]any{"id": id}, outputs[id])
	}
	return d.markup.String(), d.components > 0 && !d.hasData
}

type dashDrawing struct {
	markup     strings.Builder
	components int
	hasData    bool
}

var (
	dashDataProps = []string{"data", "rowData", "figure"}
	dashTag       = lazyregexp.New(`^[a-z][a-z0-9]{0,15}$`)
)

func (d *dashDrawing) draw(value any) {
	switch value := Shallow(value).(type) {
	case []any:
		for _, child := range value {
			d.draw(child)
		}
	case map[string]any:
		d.components++
		tag := strings.ToLower(scalarText(value["type"]))
		isHTML := value["namespace"] == "dash_html_components" && dashTag().MatchString(tag)
		props := Shallow(value["props"])
		switch {
		case isHTML, tag == "table":
		case scalarText(member(props, "href")) != "":
			tag = "a"
		default:
			tag = "div"
		}
		d.element(tag, props, props)
	default:
		d.markup.WriteString(html.EscapeString(scalarText(value)))
	}
}

// element draws a tag with the attributes of one object and the children of another.
func (d *dashDrawing) element(tag string, attributes, content any) {
	content = Shallow(content)
	d.hasData = d.hasData || slices.ContainsFunc(dashDataProps, func(name string) bool { return member(content, name) != nil })
	d.markup.WriteString("<" + tag)
	for _, name := range []string{"id", "className", "href", "src"} {
		if text := scalarText(member(attributes, name)); text != "" {
			d.markup.WriteString(" " + strings.TrimSuffix(name, "Name") + `="` + html.EscapeString(text) + `"`)
		}
	}
	d.markup.WriteString(">")
	d.draw(member(content, "children"))
	if tag != "br" {
		d.markup.WriteString("</" + tag + ">")
	}
}
