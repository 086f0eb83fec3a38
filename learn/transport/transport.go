// Package transport finds how a task's answer arrived, and what the page waited for: a job that it polled, a stream
// or a WebSocket. The later stages then see one request with one response, whatever carried them.
package transport

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/message"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Decode returns the examples of some recordings, and the recordings as those examples see them.
func Decode(recordings []trace.Recording) ([]*decode.Example, []trace.Recording) {
	asRecorded := recordings
	recordings, waits := withMessagesAsResponses(recordings)
	examples := make([]*decode.Example, len(recordings))
	for i, recording := range recordings {
		examples[i] = decode.NewExample(recording)
		examples[i].Received = receivedIn(asRecorded[i])
		noteWaits(examples[i], waits)
	}
	if !slices.ContainsFunc(examples, func(e *decode.Example) bool { return len(e.Inputs) == 0 && e.Answer == "" }) {
		findPolls(examples)
	}
	return examples, recordings
}

// receivedIn returns the messages of all a recording's streams and sockets, whether or not they gave the answer.
func receivedIn(r trace.Recording) (all []decode.Received) {
	for at, x := range r.Exchanges {
		t := newTalk(r, at, nil)
		for i, turn := range t.turns {
			replies, after := turn.replies, x.Started
			if i < len(t.turns)-1 {
				replies = replies[:turn.prompt]
			}
			if turn.at.After(after) {
				after = turn.at
			}
			for _, reply := range replies {
				all = append(all, decode.Received{After: after, Tree: reply.tree})
			}
		}
	}
	return all
}

// waitHeader numbers a response that was made from messages, so that its call can be found after decoding.
const waitHeader = "Wayfare wait"

func noteWaits(example *decode.Example, waits []decode.Wait) {
	var onConnection []*decode.Call
	for _, c := range example.Calls {
		number, err := strconv.Atoi(c.Doc.Header.Get(waitHeader))
		if err != nil || number < 0 || number >= len(waits) {
			continue
		}
		c.Wait = waits[number]
		c.Wait.After, onConnection = slices.Clone(onConnection), append(onConnection, c)
		// A step that only goes on listening stands just after the request that asked for its answer.
		if len(onConnection) > 1 && c.Method == http.MethodGet {
			c.Wait.After = append(c.Wait.After, example.Calls[c.Index-1])
		}
		if c.Wait.Receive.Over == skill.OverSocket {
			c.Operation = c.Step(func(s decode.Slot) (skill.Pair, bool) {
				return skill.Pair{Name: template.Literal(s.Name), Value: s.Literal(example.Mask(s.Value))}, true
			}).Operation()
		}
	}
}

// withMessagesAsResponses rewrites the stream or socket that gave the answer as plain exchanges. It changes nothing
// unless one way of reading the messages gives the answer of every recording.
func withMessagesAsResponses(recordings []trace.Recording) ([]trace.Recording, []decode.Wait) {
	var conversations []*conversation
	for i, distinctive := range distinctiveWords(recordings) {
		found := answeringConversation(recordings[i], distinctive)
		if found == nil || i > 0 && !found.isLike(conversations[0]) {
			return recordings, nil
		}
		conversations = append(conversations, found)
	}
	receive, ok := learnAnswer(conversations)
	if !ok {
		return recordings, nil
	}
	openers := learnOpeners(conversations)
	rewritten := slices.Clone(recordings)
	var waits []decode.Wait
	for i, t := range conversations {
		var made []trace.Exchange
		for _, step := range append(openers[i], t.askingSteps(&receive)...) {
			x, ok := t.exchange(step)
			if !ok || step.wait.Receive == &receive && !t.isAnsweredBy(x) {
				return recordings, nil
			}
			x.ResponseHeader.Set(waitHeader, strconv.Itoa(len(waits)))
			made, waits = append(made, x), append(waits, step.wait)
		}
		rewritten[i].Exchanges = t.replacedBy(made)
	}
	return rewritten, waits
}

// distinctiveWords returns the words of each answer that the other answers and the inputs lack.
func distinctiveWords(recordings []trace.Recording) []words.Set {
	var answers, all []words.Set
	for _, r := range recordings {
		answers = append(answers, words.NewSet(r.Answer))
	}
	for i, r := range recordings {
		typed := words.NewSet(strings.Join(slices.Collect(maps.Values(r.Inputs)), " "))
		isShared := func(word string) bool {
			return len(answers) > 1 && !slices.ContainsFunc(answers, func(other words.Set) bool { return !other[word] })
		}
		// A progress message may hold a short number by chance.
		isShort := func(word string) bool { return len(word) < decode.ShortInput }
		distinctive := answers[i]
		for _, drop := range []func(string) bool{isShared, func(word string) bool { return typed[word] }, isShort} {
			fewer := maps.Clone(distinctive)
			if maps.DeleteFunc(fewer, func(word string, _ bool) bool { return drop(word) }); len(fewer) > 0 {
				distinctive = fewer
			}
		}
		all = append(all, distinctive)
	}
	return all
}

// held returns the distinctive words that a text has.
func held(distinctive words.Set, text string) words.Set {
	found := words.NewSet(text)
	maps.DeleteFunc(found, func(word string, _ bool) bool { return !distinctive[word] })
	return found
}

// answeringConversation returns the stream or socket that holds most of the answer, unless a plain response is the better source.
func answeringConversation(r trace.Recording, distinctive words.Set) *conversation {
	var best *conversation
	for at := range r.Exchanges {
		if t := readConversation(r, at, distinctive); t != nil && (best == nil || t.covered >= best.covered) {
			best = t
		}
	}
	if best == nil {
		return nil
	}
	plain := 0
	for _, x := range r.Exchanges {
		isData := !strings.Contains(x.ResponseHeader.Get("Content-Type"), "script")
		if isData && len(x.ResponseBody) > 0 && message.StreamOf(x.ResponseHeader.Get("Content-Type")) == "" {
			plain = max(plain, len(held(distinctive, readable(x))))
		}
	}
	wasAsked := best.protocol.Over != skill.OverSocket || best.carried(best.ask) > 0
	if best.covered > plain || wasAsked && 2*best.covered >= len(distinctive) {
		return best
	}
	return nil
}

func readable(x trace.Exchange) string {
	return extract.NewDoc(&url.URL{}, x.Status, x.ResponseHeader, x.ResponseBody).Readable()
}

// A turnWait is a turn that becomes a step, with how it waits.
type turnWait struct {
	turn *turn
	wait decode.Wait
}

func (t *conversation) isLike(other *conversation) bool {
	return t.protocol.Over == other.protocol.Over && (t.trigger == t.at) == (other.trigger == other.at)
}

// askingSteps returns the step that takes the answer. If another request asks for it, a step that starts to listen comes first.
func (t *conversation) askingSteps(receive *skill.Receive) []turnWait {
	answer := decode.Wait{Receive: receive, Ties: t.ties}
	if t.trigger == t.at {
		return []turnWait{{t.ask, answer}}
	}
	opening := t.protocol
	opening.Take, opening.Ack = skill.TakeNone, t.ask.ack
	listening := &turn{replies: t.ask.replies, at: t.recording.Exchanges[t.trigger].Started}
	return []turnWait{{t.ask, decode.Wait{Receive: &opening}}, {listening, answer}}
}

// exchange reads a turn's messages as replay will, and returns them as one response.
func (t *conversation) exchange(step turnWait) (trace.Exchange, bool) {
	receive := *step.wait.Receive
	for i, tie := range step.wait.Ties {
		receive = tie.AddedTo(receive, template.Ref{Scope: template.Bind, Name: "tie" + strconv.Itoa(i)}.String())
	}
	collector, err := message.NewCollector(receive, func(ref template.Ref) (string, error) {
		i, err := strconv.Atoi(strings.TrimPrefix(ref.Name, "tie"))
		return step.wait.Ties[i].Value, err
	})
	for _, reply := range step.turn.replies {
		if err == nil && !collector.Ended() {
			err = collector.Add(reply.Message)
		}
	}
	if err != nil {
		return trace.Exchange{}, false
	}
	body, contentType, err := collector.Response()
	x := t.request
	x.Kind, x.Status, x.Frames, x.ResponseBody, x.ResponseHeader = "fetch", http.StatusOK, nil, body, http.Header{}
	maps.Copy(x.ResponseHeader, t.request.ResponseHeader)
	x.ResponseHeader.Set("Content-Type", contentType)
	if step.turn.sent != nil {
		x.Method, x.RequestBody = http.MethodPost, step.turn.sent.Data
	}
	if step.turn.at.After(x.Started) {
		x.Started = step.turn.at
	}
	return x, err == nil
}

// isAnsweredBy reports whether a response holds as much of the answer as all the messages did.
func (t *conversation) isAnsweredBy(x trace.Exchange) bool {
	return len(held(t.distinctive, readable(x))) >= t.covered
}

// replacedBy returns the recording's exchanges with made in place of the conversation.
func (t *conversation) replacedBy(made []trace.Exchange) []trace.Exchange {
	var all, listening []trace.Exchange
	if t.trigger != t.at {
		made, listening = made[:len(made)-1], made[len(made)-1:]
	}
	for at, x := range t.recording.Exchanges {
		if at == t.trigger && listening != nil {
			all, made = slices.Concat(all, made, []trace.Exchange{x}, listening), nil
			continue
		}
		for at > t.at && len(made) > 0 && !made[0].Started.After(x.Started) {
			all, made = append(all, made[0]), made[1:]
		}
		if at != t.at && !isSocket(x) && !t.isFallback(x) {
			all = append(all, x)
		}
	}
	return append(all, made...)
}
