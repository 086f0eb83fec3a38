package transport

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/message"
)

// A conversation is one recording's stream or WebSocket.
type conversation struct {
	recording trace.Recording
	// at is the position of its exchange, and request is that exchange as replay must send it.
	at       int
	request  trace.Exchange
	protocol skill.Receive
	// session is Socket.IO's id for the connection, which its requests over plain HTTP carry too.
	session string
	// turns starts with the one in which nothing has been sent yet.
	turns []*turn

	distinctive words.Set
	// covered counts the distinctive words that the messages hold.
	covered int
	// ask is the turn that the answer is a reply to.
	ask  *turn
	ties []decode.Tie
	// trigger is the position of a later request that asked for the answer, if the page was already listening by then.
	// Otherwise it equals at.
	trigger int
}

// A turn is a message that the page sent, and all that it received from then on.
type turn struct {
	sent    *parsedMessage
	at      time.Time
	ack     bool
	replies []*parsedMessage
	// prompt counts the replies that came before the page sent again.
	prompt int
}

// A parsedMessage is a message with the facts that conditions can ask about.
type parsedMessage struct {
	message.Message
	facts
	// answer is the distinctive words that it holds.
	answer words.Set
}

// maxMessages keeps learning quick. A longer conversation is not learned from.
const maxMessages = 20_000

func parseMessage(m message.Message, distinctive words.Set) *parsedMessage {
	tree := m.Tree()
	return &parsedMessage{Message: m, facts: factsOf(tree), answer: held(distinctive, extract.Flatten(extract.At(tree, "/data")))}
}

// newTalk reads an exchange's messages. It has none unless it is a stream or a socket.
func newTalk(r trace.Recording, at int, distinctive words.Set) *conversation {
	x := r.Exchanges[at]
	t := &conversation{recording: r, at: at, request: x, distinctive: distinctive, turns: []*turn{{}}}
	switch over := message.StreamOf(x.ResponseHeader.Get("Content-Type")); {
	case len(x.Frames) > 0:
		t.readSocket()
	case over != "" && x.Status/100 == 2:
		t.protocol.Over = over
		stream := message.NewStream(bytes.NewReader(x.ResponseBody), over)
		for m, err := stream.Next(); err == nil && len(t.turns[0].replies) <= maxMessages; m, err = stream.Next() {
			t.turns[0].replies = append(t.turns[0].replies, parseMessage(m, distinctive))
		}
	}
	return t
}

// readConversation returns nil unless an exchange is a stream or a socket with some of the answer in it.
func readConversation(r trace.Recording, at int, distinctive words.Set) *conversation {
	if len(distinctive) == 0 {
		return nil
	}
	t := newTalk(r, at, distinctive)
	all := t.turns[0].replies
	_, joined := joinPath(distinctive, all)
	if t.covered = max(len(union(all)), joined); t.covered == 0 || len(all) > maxMessages {
		return nil
	}
	t.ask = t.askingTurn()
	t.trigger = t.findTrigger()
	return t
}

// findTrigger returns the position of the last request that posted an input, if nothing on the conversation itself carried one.
func (t *conversation) findTrigger() int {
	carries := func(x trace.Exchange) bool {
		sent := x.URL + " " + string(x.RequestBody)
		if plain, err := url.QueryUnescape(sent); err == nil {
			sent += " " + plain
		}
		return slices.ContainsFunc(slices.Collect(maps.Values(t.recording.Inputs)), func(input string) bool { return words.Holds(sent, input) })
	}
	if carries(t.request) || t.carried(t.ask) > 0 {
		return t.at
	}
	site, _ := skill.SiteOf(t.request.URL)
	for at, x := range slices.Backward(t.recording.Exchanges[t.at:]) {
		if own, _ := skill.SiteOf(x.URL); own == site && x.Method == http.MethodPost && !t.isFallback(x) && carries(x) {
			return t.at + at
		}
	}
	return t.at
}

func union(messages []*parsedMessage) words.Set {
	all := words.Set{}
	for _, n := range messages {
		maps.Copy(all, n.answer)
	}
	return all
}

// fullest returns the last of the messages that hold most of the answer.
func fullest(messages []*parsedMessage) (best *parsedMessage) {
	for _, n := range messages {
		if best == nil || len(n.answer) >= len(best.answer) {
			best = n
		}
	}
	return best
}

// joinPath returns the place whose texts, put end to end, hold most of the answer, and how many words that is.
func joinPath(distinctive words.Set, messages []*parsedMessage) (best string, covered int) {
	pieces := map[string][]string{}
	for _, n := range messages {
		for path, text := range n.texts {
			pieces[path] = append(pieces[path], text)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(pieces)) {
		if count := len(held(distinctive, strings.Join(pieces[path], ""))); count > covered && len(pieces[path]) > 1 {
			best, covered = path, count
		}
	}
	return best, covered
}

// askingTurn returns the message before the answer that shares most with it and with the inputs, or else the latest.
func (t *conversation) askingTurn() *turn {
	answer := fullest(t.turns[0].replies)
	if len(answer.answer) == 0 {
		answer = t.turns[0].replies[len(t.turns[0].replies)-1]
	}
	best, bestScore := t.turns[0], 0
	for _, turn := range t.turns[1:] {
		if !slices.Contains(turn.replies, answer) || turn.sent.isHeartbeat() {
			continue
		}
		score := t.carried(turn)
		for path, value := range turn.sent.values {
			if isID(path, value) && slices.Contains(slices.Collect(maps.Values(answer.values)), value) {
				score++
			}
		}
		if score >= bestScore {
			best, bestScore = turn, score
		}
	}
	return best
}

// carried counts the inputs in a turn's message.
func (t *conversation) carried(turn *turn) (count int) {
	if turn.sent == nil {
		return 0
	}
	text := extract.Flatten(turn.sent.Value())
	for _, value := range t.recording.Inputs {
		if words.Holds(text, value) {
			count++
		}
	}
	return count
}

// facts are what conditions can ask of a JSON value.
type facts struct {
	tree any
	// values are the scalars outside lists, and texts the strings that are alone at their pointer, in lists too.
	values, texts map[string]string
	// present holds the pointers outside lists that lead to something.
	present map[string]bool
}

const (
	maxFactDepth = 6
	// Some protocols write a message as a short list, in which each position has its meaning.
	maxTuple = 6
)

func factsOf(tree any) facts {
	f := facts{tree: tree, values: map[string]string{}, texts: map[string]string{}, present: map[string]bool{}}
	f.add("", tree)
	return f
}

func (f facts) add(path string, node any) {
	if strings.Count(path, "/") > maxFactDepth {
		return
	}
	inList := strings.Contains(path, "/*")
	if text, isText := node.(string); isText {
		f.texts[path] = text
	}
	if value, isScalar := extract.Scalar(node); isScalar && !inList {
		f.values[path] = value
	}
	if path != "" && !inList && message.Holds(node, skill.Condition{}) {
		f.present[path] = true
	}
	switch node := node.(type) {
	case map[string]any:
		for key, member := range node {
			if !decode.IsID(key) {
				f.add(extract.Child(path, key), member)
			}
		}
	case []any:
		switch {
		case len(node) == 1:
			f.add(path+"/*", node[0])
		case path == "/data" && len(node) <= maxTuple && f.isMessage():
			for i, item := range node {
				if extract.TypeOf(item) == skill.TypeString {
					f.add(path+"/"+strconv.Itoa(i), item)
				}
			}
		}
	}
}

func (f facts) isMessage() bool { return len(extract.At(f.tree, "/event")) > 0 }
