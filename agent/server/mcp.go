package server

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/internal/version"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

const instructions = "Wayfare does tasks on websites by calling their own requests, which is far quicker than a browser. " +
	"Call run first, and follow `next` in each answer. If there is no skill, do the task once with the browse tools, " +
	"and it is learned. " +
	"Never ask for a password: use credential_request. Never run `wayfare approve` or `wayfare effect`, " +
	"or pass --confirm yourself. " + untrusted

// MCP returns a server with a tool for each operation.
func (s *Service) MCP() *mcp.Server {
	server := newServer("wayfare", instructions)
	for _, op := range s.operations() {
		s.addTool(server, op)
	}
	return server
}

// MCPFor returns a site's own server or, if site is empty, the main one.
func (s *Service) MCPFor(site string) (*mcp.Server, error) {
	if site == "" {
		return s.MCP(), nil
	}
	return s.siteMCP(site)
}

func newServer(name, instructions string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: name, Version: version.Current()}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	server.AddReceivingMiddleware(shortenToolList)
	return server
}

// addTool does not use the SDK's typed tools, which would round a long number by way of a float.
func (s *Service) addTool(server *mcp.Server, op operation) {
	server.AddTool(op.tool(), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		out, err := s.callTool(withProgress(ctx, request), op, request.Params)
		if err != nil {
			return errorResult(err), nil
		}
		o, _ := out.(outcome)
		// A person who has just dismissed the question is not asked it again.
		if o.question != "" && o.Call != request.Params.RequestState && canAsk(request.ClientCapabilities()) {
			return ask(o), nil
		}
		result, err := s.toolResult(out)
		result.IsError = o.Status == replay.Failed || o.Status == replay.OutcomeUnknown
		return result, err
	})
}

func (s *Service) callTool(ctx context.Context, op operation, params *mcp.CallToolParamsRaw) (any, error) {
	if params.RequestState != "" {
		return s.runs.hear(ctx, params.RequestState, params.InputResponses[approveField])
	}
	if len(params.Arguments) == 0 {
		return op.call(ctx, []byte("{}"))
	}
	return op.call(ctx, params.Arguments)
}

const approveField, readsField = "approve", "reads"

func canAsk(client *mcp.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

// ask puts the approval's question to the person. Approving needs a ticked box, so that a host which accepts empty
// forms by itself approves nothing.
func ask(o outcome) *mcp.CallToolResult {
	boxes := map[string]*jsonschema.Schema{approveField: {Type: "boolean", Title: "Approve", Default: json.RawMessage("false")}}
	if o.mayBeRead {
		boxes[readsField] = &jsonschema.Schema{
			Type: "boolean", Title: "It only reads: run it, and do not ask again", Default: json.RawMessage("false"),
		}
	}
	return &mcp.CallToolResult{RequestState: o.Call, InputRequests: mcp.InputRequestMap{approveField: &mcp.ElicitParams{
		Message: o.question, RequestedSchema: &jsonschema.Schema{Type: "object", Properties: boxes},
	}}}
}

// hear acts on the person's answer. The host sends it separately from the tool's arguments, so a model cannot write it.
func (s *runTools) hear(ctx context.Context, id string, response mcp.InputResponse) (outcome, error) {
	answer, _ := response.(*mcp.ElicitResult)
	switch {
	case answer == nil || answer.Action == "cancel":
	case answer.Action == "accept" && (answer.Content[approveField] == true || answer.Content[readsField] == true):
		grant := s.approvals.Grant
		if answer.Content[readsField] == true {
			grant = s.approvals.GrantAsRead
		}
		// If the approval is gone, resume below reports what became of its call.
		if err := grant(id); err != nil && !errors.Is(err, approval.ErrNotFound) {
			return outcome{}, err
		}
	default:
		o, err := s.cancel(ctx, callInput{id})
		if o.Status == replay.Cancelled {
			o.Reason, o.Next = "the person said no", advice.Plain("Do not try to do it in another way.")
		}
		return o, err
	}
	return s.resume(ctx, resumeInput{callInput: callInput{id}})
}
