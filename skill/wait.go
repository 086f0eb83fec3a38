package skill

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A Condition is a test of a JSON value: what lies at Path equals the template Equals, ignoring case and spacing.
// Without Equals, it requires something there other than null, an empty text or an empty list or object.
type Condition struct {
	Path   string `yaml:"path" json:"path"`
	Equals string `yaml:"equals,omitempty" json:"equals,omitempty"`
}

// A Poll has a step sent again until its job is done. A response with status 202 always means "not yet".
type Poll struct {
	// EveryMS is the first pause between two requests. Later pauses are longer.
	EveryMS int `yaml:"every_ms" json:"every_ms"`
	// Pending lists the other statuses that mean "not yet".
	Pending []int `yaml:"pending,omitempty" json:"pending,omitempty"`
	// Until must all hold in the JSON of a finished job, taken out of any envelope such as tRPC's.
	Until []Condition `yaml:"until,omitempty" json:"until,omitempty"`
	// Element is a CSS selector that only a finished job's page matches.
	Element string `yaml:"element,omitempty" json:"element,omitempty"`
}

// The limits of a Poll's first pause.
const (
	MinPollMS = 250
	MaxPollMS = 5000
)

// PendingStatuses are those that a Poll may take to mean "not yet".
var PendingStatuses = []int{202, 204, 404, 409, 423, 425}

// The transports that deliver messages.
const (
	OverEvents = "sse"
	OverLines  = "ndjson"
	OverSocket = "websocket"
)

// The protocols that frame a WebSocket's messages in a way of their own.
const (
	SocketIO = "socket.io"
	SignalR  = "signalr"
)

// The ways in which the kept messages make a step's response.
const (
	// TakeNone waits for nothing, and leaves the connection open for a later step.
	TakeNone = "none"
	// TakeFirst ends at the first message that is kept.
	TakeFirst = "first"
	// TakeOnly fails if a second message is kept, since the first may then be only a part of the answer.
	TakeOnly = "only"
	// TakeLast is for messages that each replace the one before.
	TakeLast = "last"
	// TakeAll gives a list of the messages, or with Join their text.
	TakeAll = "all"
)

// Receive says that a step's response is made from messages. Conditions see each as {event, data}.
//
// On a WebSocket, a POST step sends its body as one message, and a GET step only listens. Steps with one address
// share the connection, until a step opens another.
type Receive struct {
	Over string `yaml:"over" json:"over"`
	// Subprotocol is asked for in a WebSocket's handshake.
	Subprotocol string `yaml:"subprotocol,omitempty" json:"subprotocol,omitempty"`
	Dialect     string `yaml:"dialect,omitempty" json:"dialect,omitempty"`
	// Namespace and Ack are Socket.IO's. Ack asks the site to acknowledge the message.
	Namespace string `yaml:"namespace,omitempty" json:"namespace,omitempty"`
	Ack       bool   `yaml:"ack,omitempty" json:"ack,omitempty"`
	// Keep must all hold in a message of the answer.
	Keep []Condition `yaml:"keep,omitempty" json:"keep,omitempty"`
	// Until must all hold in the message that ends the answer. Without it, a stream's answer ends with the stream.
	Until []Condition `yaml:"until,omitempty" json:"until,omitempty"`
	Take  string      `yaml:"take" json:"take"`
	// Join points at a piece of text in each kept message. The response is then {"text": the pieces joined}.
	Join string `yaml:"join,omitempty" json:"join,omitempty"`
}

// UsesSocket reports whether the step goes over a WebSocket.
func (s Step) UsesSocket() bool { return s.Receive != nil && s.Receive.Over == OverSocket }

// Conditions returns what the step waits for. The caller may change them in place.
func (s Step) Conditions() []*Condition {
	var lists [][]Condition
	if s.Poll != nil {
		lists = append(lists, s.Poll.Until)
	}
	if s.Receive != nil {
		lists = append(lists, s.Receive.Keep, s.Receive.Until)
	}
	var all []*Condition
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// messageNames are the places where protocols put what a message asks for.
var messageNames = []string{"/header/msg_type", "/action", "/method", "/target", "/op", "/command", "/event", "/type"}

var messageName = newPattern(`^[A-Za-z_][\w./: -]*$`, 100)

// messageName returns what a WebSocket message calls itself. One address carries every kind of message.
func (s Step) messageName() string {
	inBody := slices.DeleteFunc(s.Parameters(), func(p Parameter) bool { return p.Place != InBody })
	places := messageNames
	if s.Receive.Dialect == SocketIO {
		places = []string{"/*"}
	}
	for _, place := range places {
		at := slices.IndexFunc(inBody, func(p Parameter) bool { return p.Name == place })
		if at >= 0 && messageName.MatchString(inBody[at].Value) {
			return inBody[at].Value
		}
	}
	return ""
}

const maxConditions = 20

var (
	subprotocolPattern = newPattern(`^[\w.+-]*$`, 64)
	namespacePattern   = newPattern(`^(/[\w./-]+)?$`, 64)
)

func (v *validator) waiting(step Step) {
	conditions := step.Conditions()
	v.require(len(conditions) <= maxConditions, "it waits for more than %d conditions", maxConditions)
	for _, condition := range conditions {
		v.require(condition.Path != "", "a condition needs a path")
		v.path(JSON, condition.Path)
		v.template(condition.Equals)
		usesSecret := template.Uses(condition.Equals, template.Vault) || template.Uses(condition.Equals, template.Cookie)
		v.require(!usesSecret, "a condition cannot use a secret")
	}
	v.require(step.Poll == nil || step.Receive == nil, "it cannot both poll and receive")
	if step.Poll != nil {
		v.poll(*step.Poll)
	}
	if step.Receive != nil {
		v.receive(step)
	}
}

func (v *validator) poll(poll Poll) {
	v.require(poll.EveryMS >= MinPollMS && poll.EveryMS <= MaxPollMS, "a poll's every_ms must be from %d to %d", MinPollMS, MaxPollMS)
	v.require(len(poll.Pending) <= len(PendingStatuses), "a poll has too many pending statuses")
	for _, status := range poll.Pending {
		v.require(slices.Contains(PendingStatuses, status), "status %d cannot mean that a job is pending", status)
	}
	v.path(HTML, poll.Element)
}

func (v *validator) receive(step Step) {
	r := step.Receive
	v.require(slices.Contains([]string{OverEvents, OverLines, OverSocket}, r.Over), "%.40q is not a transport", r.Over)
	takes := []string{TakeNone, TakeFirst, TakeOnly, TakeLast, TakeAll}
	v.require(slices.Contains(takes, r.Take), "%.40q is not a way to take messages", r.Take)
	v.require(r.Join == "" || r.Take == TakeAll, "join needs take: all")
	v.path(JSON, r.Join)
	v.require(r.Dialect == SocketIO || r.Namespace == "" && !r.Ack, "namespace and ack are Socket.IO's")
	if r.Over != OverSocket {
		v.require(r.Subprotocol+r.Dialect == "", "only a WebSocket has a subprotocol or a dialect")
		return
	}
	v.require(slices.Contains([]string{"", SocketIO, SignalR}, r.Dialect), "%.40q is not a dialect", r.Dialect)
	v.require(subprotocolPattern.MatchString(r.Subprotocol), "its subprotocol is not a name")
	v.require(namespacePattern.MatchString(r.Namespace), "its namespace is not a path")
	listens := step.Method == http.MethodGet && step.Body == nil
	sends := step.Method == http.MethodPost && step.Body != nil && slices.Contains([]string{JSON, XML, Text}, step.Body.Kind)
	v.require(listens || sends, "a WebSocket's step is a GET with no body, or a POST of JSON, XML or text")
	v.require(len(r.Until) > 0 || r.Take == TakeFirst || r.Take == TakeNone, "a WebSocket's answer needs an end")
}

// sessionSockets refuses a WebSocket among the steps that open a session, since a kept session has no connection.
func (v *validator) sessionSockets(s *Skill) {
	opening := slices.Concat(s.Visit, s.SignIn, s.Refresh)
	v.require(!slices.ContainsFunc(opening, Step.UsesSocket), "a session cannot be opened over a WebSocket")
}
