package agentbench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wayfare-market/wayfare/internal/child"
)

// A cost is what some work took.
type cost struct {
	// wireBytes is all that the server wrote, with any snapshot file that was read. textBytes is only the text in that,
	// which is what most hosts hand to a model.
	wireBytes, textBytes int
	calls                int
	time                 time.Duration
	// questionBytes is the part of wireBytes that asks the person.
	questionBytes int
}

func (c cost) plus(d cost) cost {
	return cost{c.wireBytes + d.wireBytes, c.textBytes + d.textBytes, c.calls + d.calls, c.time + d.time, c.questionBytes + d.questionBytes}
}

// protocolVersion is the newest revision of MCP that both servers speak. A later one wraps every reply in more members,
// so that the two would be charged differently for the same answer.
const protocolVersion = "2025-11-25"

// A host is an MCP client of one server. Both servers are measured by it, and so in the same way.
type host struct {
	process *child.Process
	session *mcp.ClientSession
	// trace gets each call and its reply.
	trace io.Writer

	mu    sync.Mutex
	spent cost
}

func startHost(ctx context.Context, server *exec.Cmd, trace io.Writer) (*host, error) {
	h := &host{trace: trace}
	input, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, sink := io.Pipe()
	server.Stdout, server.Stderr = io.MultiWriter(&wireCounter{host: h}, sink), trace
	if h.process, err = child.Start(server); err != nil {
		return nil, err
	}
	go func() { _ = sink.CloseWithError(h.process.Wait()) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "loadtest", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: h.approve})
	transport := &mcp.IOTransport{Reader: output, Writer: input}
	if h.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion}); err != nil {
		h.process.Stop()
		return nil, fmt.Errorf("connect to the server: %w", err)
	}
	return h, nil
}

func (h *host) stop() {
	_ = h.session.Close() // The server is stopped either way.
	h.process.Stop()
}

type wireCounter struct {
	*host
	// message is the line that is being written.
	message []byte
}

func (w *wireCounter) Write(p []byte) (int, error) {
	w.charge(cost{wireBytes: len(p)})
	for piece := range bytes.Lines(p) {
		if w.message = append(w.message, piece...); !bytes.HasSuffix(piece, []byte("\n")) {
			continue
		}
		var request struct{ Method string }
		if json.Unmarshal(w.message, &request) == nil && request.Method == "elicitation/create" {
			w.charge(cost{questionBytes: len(w.message)})
		}
		w.message = nil
	}
	return len(p), nil
}

func (h *host) charge(c cost) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.spent = h.spent.plus(c)
}

// measure returns what work cost. Whatever the server wrote since the last work, such as its greeting, is counted too.
func (h *host) measure(work func() error) (cost, error) {
	began := time.Now()
	err := work()
	return h.takeSpent().plus(cost{time: time.Since(began)}), err
}

func (h *host) takeSpent() (spent cost) {
	h.mu.Lock()
	defer h.mu.Unlock()
	spent, h.spent = h.spent, cost{}
	return spent
}

// approve stands for the person. The question never reaches a model, but it is counted as if it did.
func (h *host) approve(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	h.note("the person is asked", request.Params.Message)
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
}

// note counts one round, and the text that it brought.
func (h *host) note(round, text string) {
	h.charge(cost{textBytes: len(text), calls: 1})
	fmt.Fprintf(h.trace, ">>> %s (%d bytes)\n%s\n", round, len(text), text)
}

// listTools counts the server's instructions with its tools, since a host gives a model both.
func (h *host) listTools(ctx context.Context) error {
	list, err := h.session.ListTools(ctx, nil)
	if err != nil {
		return err
	}
	if list.NextCursor != "" {
		return errors.New("the tool list has a second page, which would go uncounted")
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(list.Tools)
	h.note("tools/list", h.session.InitializeResult().Instructions+text.String())
	return err
}

// call returns the text of a tool's reply. A reply that the server marks as an error is an error.
func (h *host) call(ctx context.Context, tool string, arguments any) (string, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	result, err := h.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(encoded)})
	if err != nil {
		return "", fmt.Errorf("%s: %w", tool, err)
	}
	var text string
	for _, content := range result.Content {
		part, ok := content.(*mcp.TextContent)
		if !ok {
			return "", fmt.Errorf("%s returned a %T, which would go uncounted", tool, content)
		}
		text += part.Text
	}
	h.note(tool+" "+string(encoded), text)
	if result.IsError {
		return "", fmt.Errorf("%s: %.600s", tool, text)
	}
	return text, nil
}
