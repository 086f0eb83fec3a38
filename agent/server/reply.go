package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wayfare-market/wayfare/agent/rows"
)

// maxReplyBytes is under the 10,000 bytes at which Codex cuts a tool's output, for some models, without telling them what is lost.
const maxReplyBytes = 9_800

// An illustrated output has a picture. MCP carries that beside the JSON, where a model can see it.
type illustrated interface {
	// takeImage returns the picture, or nil if there is none, and the output without it.
	takeImage() (image *mcp.ImageContent, rest any)
}

// toolResult gives an output as text for the model, and as the same JSON for a program. A brief one is text alone.
func (s *Service) toolResult(out any) (*mcp.CallToolResult, error) {
	if o, ok := out.(outcome); ok && o.isBrief() {
		members, err := o.briefly()
		if err != nil {
			return errorResult(err), err
		}
		result, err := s.toolResult(members)
		result.StructuredContent = nil
		return result, err
	}
	var image *mcp.ImageContent
	if pictured, ok := out.(illustrated); ok {
		image, out = pictured.takeImage()
	}
	text, err := encode(out)
	if err == nil && len(text) > maxReplyBytes {
		text, err = s.results.setAsideLongest(text)
	}
	result := &mcp.CallToolResult{
		StructuredContent: json.RawMessage(text), Content: []mcp.Content{&mcp.TextContent{Text: string(text)}},
	}
	if image != nil {
		result.Content = append(result.Content, image)
	}
	return result, err
}

// leftOut stands in a reply for the members that did not fit.
type leftOut struct {
	Members []string `json:"members"`
	Cursor  string   `json:"cursor,omitempty"`
	Next    string   `json:"next"`
}

// setAsideLongest makes any reply fit, by moving its longest members to a result that read_result gives.
// Operations page what is usually long. This is for the rest, such as a dry run of a large upload.
func (rs *results) setAsideLongest(reply json.RawMessage) (json.RawMessage, error) {
	const roomForNotice = 400
	var members map[string]json.RawMessage
	if err := json.Unmarshal(reply, &members); err != nil {
		return nil, fmt.Errorf("shorten a reply: %w", err)
	}
	// A result or a snapshot has been cut to fit already, so it goes last.
	weight := func(name string) int {
		if name == "result" || name == "snapshot" {
			return min(len(members[name]), roomForNotice)
		}
		return len(members[name])
	}
	names := slices.Sorted(maps.Keys(members))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })

	aside, size := map[string]json.RawMessage{}, len(reply)
	for _, name := range names {
		if size+roomForNotice <= maxReplyBytes {
			break
		}
		aside[name], size = members[name], size-len(members[name])
		delete(members, name)
	}
	whole, _ := encode(aside) // They were just decoded.
	notice := leftOut{Members: slices.Sorted(maps.Keys(aside)), Next: "These members are too long to keep."}
	if long := rs.keep(whole, whole, rows.Query{}); long != nil {
		notice.Cursor, notice.Next = long.cursorOf(1), "These members did not fit: call read_result with this cursor."
	}
	members["left_out"], _ = encode(notice) // It holds only texts.
	return encode(members)
}

// errorResult is the result of a call that ended in an error.
func errorResult(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: wording.Explain(err)}}}
}

// howManyFit counts the first items of a list that fit in so many bytes. It is at least one, so that paging advances.
func howManyFit[T any](items []T, bytes int) int {
	for i, item := range items {
		if bytes -= encodedBytes(item) + len(","); bytes < 0 {
			return max(i, 1)
		}
	}
	return len(items)
}

func encodedBytes[T any](value T) int {
	text, _ := encode(value) // If it cannot be encoded, the reply that holds it will say so.
	return len(text)
}
