package extract

import (
	"errors"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// A View is a part of a response, decoded. Top is the pointer that leads to it.
type View struct {
	Top  string
	Root any
	// Packing is set if reading the part undecoded would mislead, as with devalue's indexes.
	Packing bool
}

// maxViews bounds the encoded values that learning looks into in one response.
const maxViews = 2000

func (d *Doc) source() codec.Source {
	s := codec.Source{Text: d.Text(), MediaType: d.MediaType()}
	if s.JSON, _ = d.json(); s.JSON == nil && strings.Contains(s.MediaType, "html") {
		s.Page = d.HTML()
	}
	return s
}

// decode reads the whole body with a codec, once.
func (d *Doc) decode(c codec.Codec) (any, error) {
	once, _ := d.decoded.LoadOrStore(c.Name, sync.OnceValues(func() (any, error) { return c.Decode(d.source()) }))
	return once.(func() (any, error))()
}

// findBodyCodec returns the codec of a body that is no page. Its name is empty for plain JSON and other text.
func (d *Doc) findBodyCodec() codec.Codec {
	if _, err := d.json(); err != nil && strings.Contains(d.MediaType(), "html") {
		return codec.Codec{}
	}
	source := d.source()
	for _, c := range codec.All() {
		if !c.Recognises(source) {
			continue
		}
		if _, err := d.decode(c); !errors.Is(err, codec.ErrMalformed) {
			return c
		}
	}
	return codec.Codec{}
}

// Decoded returns the body as data, without its envelope if it has one. Top is empty for plain JSON.
func (d *Doc) Decoded() (View, bool) {
	c := d.bodyCodec()
	if c.Name == "" {
		root, ok := d.Data(skill.JSON)
		return View{Root: root}, ok
	}
	root, err := d.decode(c)
	return View{Top: "/" + c.Step(), Root: root, Packing: c.Envelope}, err == nil
}

// reportsError reports whether the body is an envelope that holds the site's error.
func (d *Doc) reportsError() bool {
	c := d.bodyCodec()
	if c.Name == "" {
		return false
	}
	_, err := d.decode(c)
	return errors.Is(err, codec.ErrReported)
}

// Views returns all the JSON that the response holds: its body or what its page embeds, then what is encoded in those.
func (d *Doc) Views() []View { return d.views() }

func (d *Doc) findViews() []View {
	var views []View
	if source := d.source(); source.Page != nil {
		views = append(views, View{Top: Scripts, Root: d.Embedded()})
		for _, c := range codec.All() {
			if !c.Recognises(source) {
				continue
			}
			if root, err := d.decode(c); err == nil && !IsBlank(root) {
				views = append(views, View{Top: "/" + c.Step(), Root: root})
			}
		}
	} else if view, ok := d.Decoded(); ok {
		views = append(views, view)
	}
	all := codec.All()
	for i := 0; i < len(views); i++ {
		Walk(views[i].Root, views[i].Top, func(path string, node any) {
			source := codec.SourceOf(node)
			for _, c := range all {
				if len(views) >= maxViews || path == "" || !c.Recognises(source) {
					continue
				}
				if root, err := c.Decode(source); err == nil && !IsBlank(root) {
					views = append(views, View{Top: path + "/" + c.Step(), Root: root, Packing: c.Envelope})
					return
				}
			}
		})
	}
	return views
}

// ReadsPacking reports whether a pointer goes into an envelope without decoding it.
func (d *Doc) ReadsPacking(pointer string) bool {
	for _, view := range d.Views() {
		envelope := view.Top[:max(0, strings.LastIndex(view.Top, "/"))]
		if view.Packing && strings.HasPrefix(pointer+"/", envelope+"/") && !strings.HasPrefix(pointer+"/", view.Top+"/") {
			return true
		}
	}
	return false
}

// EncodedText returns the scalars of all the views but a body of plain JSON, one a line.
func (d *Doc) EncodedText() string { return d.encodedText() }

func (d *Doc) flattenViews() string {
	var text strings.Builder
	for _, view := range d.Views() {
		if view.Top != "" {
			writeScalars(&text, view.Root)
		}
	}
	return text.String()
}

// decodedBody stands at the top of a pointer whose first step decodes the whole body, and holds that step's value.
type decodedBody struct{ value any }

// rootFor returns the node from which a selector's pointers start.
func (d *Doc) rootFor(sel skill.Selector) (Node, error) {
	if sel.In == skill.HTML {
		return pageFor(d, sel)
	}
	if expandingSteps(sel) > 1 {
		return Node{}, limitError{codec.ErrTooLarge}
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(sel.Rows+sel.Path, "/"), "/")
	if c, ok := codec.ForStep(first); ok && sel.In == skill.JSON {
		value, err := d.decode(c)
		return Node{Value: decodedBody{value}}, withLimit(err)
	}
	var root Node
	var ok bool
	if sel.In == skill.JSON && strings.HasPrefix(sel.Rows+sel.Path, Scripts) {
		root, ok = Node{Value: map[string]any{Scripts[1:]: d.Embedded()}}, len(d.Embedded()) > 0
	} else {
		root, ok = d.Root(sel.In)
	}
	if ok {
		return root, nil
	}
	_, err := d.json()
	if sel.In == skill.XML {
		_, err = d.xml()
	}
	if err = withLimit(err); errors.Is(err, ErrTooLarge) {
		return Node{}, err
	}
	return Node{}, errors.New("the response is not " + strings.ToUpper(sel.In))
}

// expandingSteps counts a selector's steps into formats with references. Nested in each other, they would multiply
// the limits that each has.
func expandingSteps(sel skill.Selector) (count int) {
	for step := range strings.SplitSeq(strings.Join(pathsOf(sel), ""), "/") {
		if c, _ := codec.ForStep(step); c.Expands {
			count++
		}
	}
	return count
}

// isMadeByCodec reports whether the object at a pointer is a codec's collection of what it found, and not the site's
// own. A page with no variables at all, such as an error page, does not say that a variable's list is empty.
func isMadeByCodec(pointer string) bool {
	pointer = strings.TrimSuffix(pointer, "/props")
	c, ok := codec.ForStep(pointer[strings.LastIndex(pointer, "/")+1:])
	return ok && c.Collects
}

// A limitError is a parser's refusal of a response's depth or size. It counts as ErrTooLarge.
type limitError struct{ error }

func (limitError) Is(target error) bool { return errors.Is(ErrTooLarge, target) }

func withLimit(err error) error {
	if errors.Is(err, codec.ErrTooDeep) || errors.Is(err, codec.ErrTooLarge) {
		return limitError{err}
	}
	return err
}

// decodeNode takes a pointer's step that names a codec.
func decodeNode(node any, c codec.Codec) (any, bool) {
	if body, ok := node.(decodedBody); ok {
		return body.value, true
	}
	value, err := c.Decode(codec.SourceOf(node))
	return value, err == nil
}
