package message

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These say why some messages make no answer. None quotes a message.
var (
	ErrFailure    = errors.New("sent an error in place of the answer")
	ErrUnfinished = errors.New("closed before the message that ends the answer")
	ErrNoAnswer   = errors.New("ended without a message that holds the answer")
	ErrSeveral    = errors.New("sent several answers, where it had sent one")
)

// A Collector makes one step's response from the messages that it is given.
type Collector struct {
	receive skill.Receive
	// own are the conditions that tie a message to this run, such as its request's id.
	own []skill.Condition
	// body is the response so far, without its ending.
	body  bytes.Buffer
	kept  int
	ended bool
	// sawOthers is set once a message that is this run's has been passed over.
	sawOthers bool
}

// NewCollector fills in the conditions' placeholders from lookup.
func NewCollector(r skill.Receive, lookup extract.Lookup) (*Collector, error) {
	keep, keepErr := Filled(r.Keep, lookup)
	until, untilErr := Filled(r.Until, lookup)
	if err := errors.Join(keepErr, untilErr); err != nil {
		return nil, err
	}
	c := &Collector{receive: r, ended: r.Take == skill.TakeNone}
	c.receive.Keep, c.receive.Until = keep, until
	for i, condition := range r.Keep {
		if len(template.Refs(condition.Equals)) > 0 {
			c.own = append(c.own, keep[i])
		}
	}
	return c, nil
}

// Ended reports whether the answer is complete.
func (c *Collector) Ended() bool { return c.ended }

// MayHaveEnded reports whether the one expected message has come on a stream that has no last message.
func (c *Collector) MayHaveEnded() bool {
	return c.receive.Take == skill.TakeOnly && len(c.receive.Until) == 0 && c.kept == 1
}

// Add takes the next message.
func (c *Collector) Add(m Message) error {
	tree := m.Tree()
	if c.isForAnother(tree) {
		return nil
	}
	if reportsFailure(tree) {
		return ErrFailure
	}
	isLast := len(c.receive.Until) > 0 && Holds(tree, c.receive.Until...)
	// With nothing to tell the answer's messages by, the one that ends them is not among them.
	isKept := Holds(tree, c.receive.Keep...) && (!isLast || len(c.receive.Keep) > len(c.own))
	if isKept {
		if c.kept++; c.kept > 1 && c.receive.Take == skill.TakeOnly {
			return ErrSeveral
		}
		c.keep(m, tree)
	}
	c.sawOthers = c.sawOthers || !isKept && !isLast
	c.ended = isLast || isKept && c.receive.Take == skill.TakeFirst
	return nil
}

func (c *Collector) isForAnother(tree any) bool {
	return slices.ContainsFunc(c.own, func(own skill.Condition) bool {
		return Holds(tree, skill.Condition{Path: own.Path}) && !Holds(tree, own)
	})
}

func (c *Collector) keep(m Message, tree any) {
	switch {
	case c.receive.Join != "":
		for _, piece := range extract.At(tree, c.receive.Join) {
			text, _ := extract.Scalar(piece)
			c.body.WriteString(text)
		}
	case c.receive.Take == skill.TakeAll:
		if c.kept > 1 {
			c.body.WriteByte(',')
		}
		if json.Valid(m.Data) {
			c.body.Write(m.Data)
		} else {
			quoted, _ := json.Marshal(string(m.Data)) // Any text encodes.
			c.body.Write(quoted)
		}
	default:
		c.body.Reset()
		c.body.Write(m.Data)
	}
}

// Response returns the answer, once it has ended or no more messages can come.
func (c *Collector) Response() (body []byte, contentType string, err error) {
	// No rows is an answer only if the site said that it had finished, and sent nothing that might be rows in a new form.
	mayBeEmpty := c.receive.Take == skill.TakeAll && c.receive.Join == "" && c.ended && !c.sawOthers
	switch {
	case c.receive.Take == skill.TakeNone:
		return []byte("{}"), jsonType, nil
	case !c.ended && len(c.receive.Until) > 0:
		return nil, "", ErrUnfinished
	case c.kept == 0 && !mayBeEmpty:
		return nil, "", ErrNoAnswer
	case c.receive.Join != "":
		body, err = json.Marshal(map[string]string{"text": c.body.String()})
		return body, jsonType, err
	case c.receive.Take == skill.TakeAll:
		return slices.Concat([]byte("["), c.body.Bytes(), []byte("]")), jsonType, nil
	case json.Valid(c.body.Bytes()):
		return c.body.Bytes(), jsonType, nil
	case strings.HasPrefix(strings.TrimSpace(c.body.String()), "<"):
		return c.body.Bytes(), "text/html; charset=utf-8", nil
	default:
		return c.body.Bytes(), "text/plain; charset=utf-8", nil
	}
}

const jsonType = "application/json"
