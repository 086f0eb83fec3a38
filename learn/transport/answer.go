package transport

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
)

// A reply is the messages that belong to one recording's question.
type reply struct {
	*conversation
	messages []*parsedMessage
	// parts are those that hold the answer.
	parts []*parsedMessage
}

func (r reply) lastPart() int { return slices.Index(r.messages, r.parts[len(r.parts)-1]) }

// learnAnswer finds which messages are the answer and which one ends it, in terms that hold in every recording.
func learnAnswer(conversations []*conversation) (skill.Receive, bool) {
	receive := conversations[0].protocol
	receive.Ack = conversations[0].ask.ack
	isSingle := !slices.ContainsFunc(conversations, func(t *conversation) bool { return len(fullest(t.ask.replies).answer) < t.covered })
	isSingle = isSingle && !slices.ContainsFunc(conversations, (*conversation).hasRowsAfterAnswer)
	findTies(conversations, isSingle)
	var replies []reply
	for _, t := range conversations {
		replies = append(replies, reply{conversation: t, messages: slices.DeleteFunc(slices.Clone(t.ask.replies), t.isForAnother)})
	}
	if isSingle {
		return takeOne(receive, replies)
	}
	return takeAll(receive, replies)
}

// hasRowsAfterAnswer reports whether the message with the answer is one row of several, of which the teacher copied only
// the first. A later state of one thing would have replaced it on the page. A socket's later messages may be anybody's,
// unless a message of another kind closes them.
func (t *conversation) hasRowsAfterAnswer() bool {
	part := fullest(t.ask.replies)
	later := t.ask.replies[slices.Index(t.ask.replies, part)+1:]
	isRow := func(n *parsedMessage) bool { return n.shape() == part.shape() && len(n.answer) < len(part.answer) }
	if !slices.ContainsFunc(later, isRow) {
		return false
	}
	isShared := func(n *parsedMessage) bool { return isRow(n) && t.isAboutAnother(part, n) }
	if slices.ContainsFunc(later, isShared) {
		return false
	}
	last := later[len(later)-1]
	return t.protocol.Over != skill.OverSocket || !isRow(last) && !last.isHeartbeat() && isRow(later[0])
}

// isAboutAnother reports whether n names something else at a place where the answer's message names an input.
func (t *conversation) isAboutAnother(part, n *parsedMessage) bool {
	for path, value := range part.values {
		for _, input := range t.recording.Inputs {
			if words.Fold(input) == words.Fold(value) && words.Fold(n.values[path]) != words.Fold(value) {
				return true
			}
		}
	}
	return false
}

// takeOne is for an answer that one message holds whole.
func takeOne(receive skill.Receive, replies []reply) (skill.Receive, bool) {
	var answers, lesser []facts
	for i := range replies {
		r := &replies[i]
		r.parts = []*parsedMessage{fullest(r.messages)}
		answers = append(answers, r.parts[0].facts)
		earlier := slices.Clone(r.messages[:r.lastPart()])
		lesser = append(lesser, factsOfAll(slices.DeleteFunc(earlier, func(n *parsedMessage) bool { return len(n.answer) == r.covered }))...)
	}
	var standsOut bool
	receive.Keep, standsOut = separate(kindsOf(answers), shared(answers), lesser)
	repeats := slices.ContainsFunc(replies, func(r reply) bool {
		return slices.ContainsFunc(r.messages, func(n *parsedMessage) bool { return n != r.parts[0] && message.Holds(n.tree, receive.Keep...) })
	})
	receive.Until = findEnd(replies, true)
	hasEnd, overSocket := receive.Until != nil, receive.Over == skill.OverSocket
	switch {
	case !standsOut, repeats && hasEnd:
		// Each message replaces the one before, and only the end shows which is the last.
		receive.Take = skill.TakeLast
		return receive, hasEnd || !overSocket
	case repeats, overSocket && !hasEnd:
		receive.Take = skill.TakeFirst
	default:
		receive.Take = skill.TakeOnly
	}
	// If the lines name no kind and none marks the end, they are rows of a list, even if each recording had only one.
	if receive.Over == skill.OverLines && receive.Take == skill.TakeOnly && len(receive.Keep) == 0 {
		receive.Take = skill.TakeAll
	}
	return receive, true
}

// takeAll is for an answer that is spread over messages, as rows or as pieces of a text.
func takeAll(receive skill.Receive, replies []reply) (skill.Receive, bool) {
	receive.Take, receive.Join = skill.TakeAll, sharedJoin(replies)
	var parts, others []*parsedMessage
	for i := range replies {
		r := &replies[i]
		r.parts = slices.DeleteFunc(slices.Clone(r.messages), func(n *parsedMessage) bool { return len(n.answer) == 0 })
		if receive.Join != "" {
			r.parts = r.pieces(receive.Join)
		}
		if len(r.parts) == 0 {
			return receive, false
		}
		parts = append(parts, r.parts...)
	}
	shapes := map[string]bool{}
	for _, n := range parts {
		shapes[n.shape()] = true
	}
	for i, r := range replies {
		if receive.Join == "" {
			// The teacher may have copied only some of the rows.
			replies[i].parts = slices.DeleteFunc(slices.Clone(r.messages), func(n *parsedMessage) bool { return !shapes[n.shape()] })
		}
		others = append(others, slices.DeleteFunc(slices.Clone(r.messages), func(n *parsedMessage) bool { return shapes[n.shape()] })...)
	}
	// The recorded rows may share a value by coincidence, and filtering on it would silently drop other rows later. So
	// a shared value is used only if it names the kind of message, in a place where the other messages name theirs.
	candidates := slices.DeleteFunc(shared(factsOfAll(parts)), func(c skill.Condition) bool {
		namesKinds := isKind(c.Path) && slices.ContainsFunc(others, func(n *parsedMessage) bool { return n.present[c.Path] })
		return c.Equals != "" && !namesKinds && c.Path != "/event"
	})
	receive.Keep, _ = separate(nil, candidates, factsOfAll(others))
	// A row may hold a word such as "done" as its own data, so on a stream, which ends by closing, no row is taken for
	// the end.
	receive.Until = findEnd(replies, receive.Join != "" || receive.Over == skill.OverSocket)
	return receive, receive.Until != nil || receive.Over != skill.OverSocket
}

// sharedJoin returns where the pieces are, if the answer is one text that came in pieces.
func sharedJoin(replies []reply) string {
	path, _ := joinPath(replies[0].distinctive, replies[0].messages)
	for _, r := range replies {
		if own, covered := joinPath(r.distinctive, r.messages); own != path || covered < r.covered {
			return ""
		}
	}
	return path
}

// pieces returns the messages of the kind that carries most of the texts at a path.
func (r reply) pieces(path string) []*parsedMessage {
	found := slices.DeleteFunc(slices.Clone(r.messages), func(n *parsedMessage) bool {
		text, hasText := n.texts[path]
		isEndMark := path == "/data" && n == r.messages[len(r.messages)-1] && endWords.In(text) && len(n.answer) == 0
		return !hasText || isEndMark
	})
	counts, commonest := map[string]int{}, ""
	for _, n := range found {
		if counts[n.kind()]++; counts[n.kind()] > counts[commonest] {
			commonest = n.kind()
		}
	}
	return slices.DeleteFunc(found, func(n *parsedMessage) bool { return n.kind() != commonest })
}

func (n *parsedMessage) kind() (kind string) {
	for _, path := range slices.Sorted(maps.Keys(n.values)) {
		if isKind(path) {
			kind += n.values[path] + " "
		}
	}
	return kind
}

// maxEndDistance is how many messages after the answer its end is looked for.
const maxEndDistance = 8

// findEnd returns what marks the message that ends the answer, or nil. With mayBePart, the answer's last message may be it.
func findEnd(replies []reply, mayBePart bool) []skill.Condition {
	first := replies[0]
	var best []skill.Condition
	var bestEnds []*parsedMessage
	bestScore := 0
	for _, model := range first.endCandidates(mayBePart) {
		until, ends := endLike(model, replies, mayBePart)
		if until == nil {
			continue
		}
		isPart := model == first.parts[len(first.parts)-1]
		score := 0
		switch {
		case isPart && slices.ContainsFunc(until, func(c skill.Condition) bool { return saysEnd(c) && (isKind(c.Path) || isFlag(c.Equals)) }):
			score = 1
		case isPart:
		case slices.ContainsFunc(until, saysEnd):
			score = 3
		case first.endsRows(model, replies):
			score = 2
		}
		if score > 0 && score >= bestScore {
			best, bestEnds, bestScore = until, ends, score
		}
	}
	for _, r := range replies {
		for i, tie := range r.ties {
			r.ties[i].AtEnd = bestEnds != nil && !slices.ContainsFunc(bestEnds, func(end *parsedMessage) bool { return !end.present[tie.Path] })
		}
	}
	return best
}

// endsRows reports whether a message that has no known word for it still shows the end: it follows several parts at
// once, and nothing comes after it.
func (r reply) endsRows(model *parsedMessage, replies []reply) bool {
	hasSeveral := slices.ContainsFunc(replies, func(other reply) bool { return len(other.parts) > 1 })
	isLast := model == r.messages[len(r.messages)-1] && model == r.messages[r.lastPart()+1]
	return hasSeveral && isLast && r.protocol.Over != skill.OverLines
}

func (r reply) endCandidates(mayBePart bool) []*parsedMessage {
	from := r.lastPart()
	if !mayBePart {
		from++
	}
	return slices.DeleteFunc(slices.Clone(r.messages[from:min(len(r.messages), from+maxEndDistance)]), (*parsedMessage).isHeartbeat)
}

// endLike finds the message like model in each reply, and the conditions that no message before those meets.
func endLike(model *parsedMessage, replies []reply, mayBePart bool) (until []skill.Condition, ends []*parsedMessage) {
	// A state is part of the mark, so that an end with another state, such as "failed", does not pass for this one.
	marks := slices.DeleteFunc(shared([]facts{model.facts}), func(c skill.Condition) bool {
		isState := rank(c) == rankState || c.Equals != "" && (c.Path == "/data" || saysEnd(c))
		return rank(c) != rankKind && (!isState || strings.Count(c.Path, "/") > 3)
	})
	var before []facts
	for i, r := range replies {
		candidates := r.endCandidates(mayBePart)
		at := slices.IndexFunc(candidates, func(n *parsedMessage) bool {
			return n == model || i > 0 && n.shape() == model.shape() && message.Holds(n.tree, marks...)
		})
		if at < 0 {
			return nil, nil
		}
		ends, before = append(ends, candidates[at]), append(before, factsOfAll(r.messages[:slices.Index(r.messages, candidates[at])])...)
	}
	// Any other word that the last messages share may be the user's own, such as a workspace's name.
	candidates := slices.DeleteFunc(shared(factsOfAll(ends)), func(c skill.Condition) bool { return rank(c) == rankWord && !saysEnd(c) })
	until, standsOut := separate(marks, candidates, before)
	if !standsOut || len(until) == 0 {
		return nil, nil
	}
	return until, ends
}

// findTies gives each conversation the values by which its answer names its question, at the places where all the conversations have one.
func findTies(conversations []*conversation, isSingle bool) {
	const maxTies = 3
	for _, path := range slices.Sorted(maps.Keys(conversations[0].anyPart().values)) {
		isTie := !slices.ContainsFunc(conversations, func(t *conversation) bool { return !t.isTie(path, isSingle) })
		for _, t := range conversations {
			if isTie && len(t.ties) < maxTies {
				t.ties = append(t.ties, decode.Tie{Path: path, Value: t.anyPart().values[path]})
			}
		}
	}
}

// anyPart returns a message of the answer. If its words came in pieces, it may hold none whole.
func (t *conversation) anyPart() *parsedMessage {
	if best := fullest(t.ask.replies); len(best.answer) > 0 {
		return best
	}
	return t.ask.replies[len(t.ask.replies)/2]
}

func (t *conversation) isTie(path string, isSingle bool) bool {
	value := t.anyPart().values[path]
	differs := func(n *parsedMessage) bool { return n.present[path] && words.Fold(n.values[path]) != words.Fold(value) }
	if value == "" || !isSingle && slices.ContainsFunc(t.ask.replies, func(n *parsedMessage) bool { return len(n.answer) > 0 && differs(n) }) {
		return false
	}
	for _, input := range t.recording.Inputs {
		if words.Fold(input) == words.Fold(value) {
			// A socket may also carry the answers to other users' requests. A stream is assumed to do so only if a
			// recording shows it.
			return isSingle && (t.protocol.Over == skill.OverSocket || slices.ContainsFunc(t.ask.replies, differs))
		}
	}
	if !isID(path, value) {
		return false
	}
	if t.ask.sent != nil && t.trigger == t.at {
		return slices.Contains(slices.Collect(maps.Values(t.ask.sent.values)), value)
	}
	for _, x := range t.recording.Exchanges[:t.trigger+1] {
		if x.Method != http.MethodGet && isPlain(x) && len(value) > decode.ShortInput && bytes.Contains(x.ResponseBody, []byte(value)) {
			return true
		}
	}
	return false
}

func isPlain(x trace.Exchange) bool {
	return message.StreamOf(x.ResponseHeader.Get("Content-Type")) == ""
}

func (t *conversation) isForAnother(n *parsedMessage) bool {
	return slices.ContainsFunc(t.ties, func(tie decode.Tie) bool {
		return n.present[tie.Path] && !message.Holds(n.tree, skill.Condition{Path: tie.Path, Equals: tie.Value})
	})
}
