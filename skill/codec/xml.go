package codec

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

const (
	maxXMLDepth = 200
	// maxXMLNames bounds the distinct names of attributes and children, over all the elements that are open at once.
	maxXMLNames = 100_000
)

// ParseXML maps elements to objects by local name. Repeated elements become a list, attributes get an @, and an
// element with only text is that text. Each element is written as JSON when it closes, so that a large document
// takes as little memory as large JSON does.
func ParseXML(decoder *xml.Decoder) (any, error) {
	open, names := []*xmlElement{{}}, 0
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil, ErrMalformed
		}
		top := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := startElement(token)
			open, names = append(open, child), names+len(child.members)
		case xml.CharData:
			top.text = append(top.text, token...)
		case xml.EndElement:
			open = open[:len(open)-1]
			parent := open[len(open)-1]
			names -= len(top.members) + len(parent.members)
			parent.add(token.Name.Local, top.json())
			if names += len(parent.members); len(open) == 1 {
				return new(Reader).parse(parent.json())
			}
		}
		if len(open) > maxXMLDepth {
			return nil, fmt.Errorf("%w: XML may have %d levels", ErrTooDeep, maxXMLDepth)
		}
		if names > maxXMLNames {
			return nil, ErrTooLarge
		}
	}
}

// An xmlElement is one that has not closed yet.
type xmlElement struct {
	// members holds, by name, the JSON of its attributes and of its children so far.
	members map[string]*xmlMember
	order   []string
	text    []byte
}

type xmlMember struct {
	// first is the only value, until another comes and both go into list.
	first string
	list  listText
}

func startElement(start xml.StartElement) *xmlElement {
	e := new(xmlElement)
	// Two attributes may have one local name, and then the last counts.
	for _, attr := range slices.Backward(start.Attr) {
		if name := "@" + attr.Name.Local; attr.Name.Space != "xmlns" && name != "@xmlns" && e.members[name] == nil {
			e.add(name, jsonText(attr.Value))
		}
	}
	slices.Reverse(e.order)
	return e
}

func (e *xmlElement) add(name, value string) {
	if e.members == nil {
		e.members = map[string]*xmlMember{}
	}
	member := e.members[name]
	if member == nil {
		e.members[name], e.order = &xmlMember{first: value}, append(e.order, name)
		return
	}
	if member.list.count == 0 {
		member.list.add(member.first)
		member.first = ""
	}
	member.list.add(value)
}

func (e *xmlElement) json() string {
	text := bytes.TrimSpace(e.text)
	if len(e.members) == 0 {
		return jsonText(string(text))
	}
	var pieces []string
	for _, name := range e.order {
		member := e.members[name]
		if member.list.count > 0 {
			member.first = member.list.end()
		}
		// A name in XML has no character that JSON would escape.
		pieces = append(pieces, `,"`, name, `":`, member.first)
	}
	if len(text) > 0 {
		pieces = append(pieces, `,"#text":`, jsonText(string(text)))
	}
	pieces[0] = `{"`
	return strings.Join(append(pieces, "}"), "")
}
