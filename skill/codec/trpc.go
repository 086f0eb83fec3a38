package codec

import (
	"slices"
	"strconv"
	"strings"
)

func isTRPC(s Source) bool {
	if batch, ok := s.JSON.([]any); ok {
		return len(batch) > 0 && !slices.ContainsFunc(batch, func(reply any) bool { return !isTRPCReply(reply) })
	}
	if s.JSON != nil {
		return isTRPCReply(s.JSON) && isSuperJSON(Source{JSON: member(s.JSON, "result", "data")})
	}
	return strings.HasPrefix(strings.TrimPrefix(s.Text, `{"json":`), `{"0":[[`)
}

func isTRPCReply(reply any) bool {
	members, _ := Shallow(reply).(map[string]any)
	result, _ := Shallow(members["result"]).(map[string]any)
	succeeded := len(result) == 1 && has(result, "data")
	failed := member(withoutSuperJSON(members["error"]), "data", "httpStatus") != nil
	return len(members) == 1 && (succeeded || failed)
}

// decodeTRPC gives the data of each call of a batch, as call1, call2 and so on. A call that failed is left out,
// since a page batches calls that have nothing to do with each other.
func decodeTRPC(s Source) (any, error) {
	replies, isBatch := s.JSON.([]any)
	if s.JSON == nil {
		var err error
		if replies, err = streamedReplies(s); err != nil {
			return nil, err
		}
	} else if !isBatch {
		replies = []any{s.JSON}
	}
	calls, reason := map[string]any{}, ErrMalformed
	for i, reply := range replies {
		if result := member(reply, "result"); has(result, "data") {
			calls["call"+strconv.Itoa(i+1)] = withoutSuperJSON(member(result, "data"))
		} else if has(reply, "error") {
			reason = ErrReported
		}
	}
	if len(calls) == 0 {
		return nil, reason
	}
	return calls, nil
}

// A trpcStream is what httpBatchStreamLink reads: a head with a value for each call, then lines of
// [chunk, status, value]. A value is [[data], [key, kind, chunk]...], where each chunk belongs at its key of data.
type trpcStream struct {
	*expansion
	chunks map[string][]any
}

// These are the kinds of chunk, and the statuses of their lines.
const (
	trpcPromise   = "0"
	trpcFulfilled = "0"
	trpcReturned  = "0"
	trpcYielded   = "1"
)

func streamedReplies(s Source) ([]any, error) {
	stream := trpcStream{expansion: s.expansion(len(s.Text)), chunks: map[string][]any{}}
	lines := stream.lines(s)
	for _, line := range lines[min(1, len(lines)):] {
		line = withoutSuperJSON(line)
		id := scalarText(item(line, 0))
		stream.chunks[id] = append(stream.chunks[id], line)
	}
	head, _ := withoutSuperJSON(item(lines, 0)).(map[string]any)
	replies := make([]any, len(head))
	for i := range replies {
		replies[i] = stream.value(head[strconv.Itoa(i)])
	}
	return replies, stream.err
}

func (s trpcStream) value(encoded any) any {
	defer s.leave()
	parts, _ := encoded.([]any)
	if len(parts) == 0 {
		s.fail(ErrMalformed)
	}
	if !s.enter(encoded) {
		return nil
	}
	data := item(parts[0], 0)
	for _, place := range parts[1:] {
		later := s.chunk(scalarText(item(place, 1)), scalarText(item(place, 2)))
		key := item(place, 0)
		index, isIndex := integer(key)
		list, _ := data.([]any)
		switch object, isObject := data.(map[string]any); {
		case key == nil:
			data = later
		case isObject:
			object[scalarText(key)] = later
		case isIndex && index >= 0 && index < len(list):
			list[index] = later
		}
	}
	return data
}

// chunk returns a promise's value, or the list of what a generator yielded. Each can be used only once.
func (s trpcStream) chunk(kind, id string) any {
	lines := s.chunks[id]
	delete(s.chunks, id)
	yielded := []any{}
	for _, line := range lines {
		switch status := scalarText(item(line, 1)); {
		case kind == trpcPromise && status == trpcFulfilled:
			return s.value(item(line, 2))
		case kind != trpcPromise && status == trpcYielded:
			yielded = append(yielded, s.value(item(line, 2)))
		case kind != trpcPromise && status == trpcReturned:
			return yielded
		default:
			s.fail(ErrReported)
		}
	}
	s.fail(ErrMalformed)
	return nil
}
