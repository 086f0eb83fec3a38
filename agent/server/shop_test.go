package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
)

const (
	token       = "open-sesame"
	manyRows    = 2000
	withSession = "2025-11-25"
)

type object = map[string]any

// A shop is a site with a search and an order form, and a service that has learned both.
type shop struct {
	t           *testing.T
	home        string
	agent       *agent.Agent
	service     *Service
	site, api   *httptest.Server
	find, order string
	// A request for the item "slow" says that it has arrived, and waits to be let go.
	arrived, letGo chan struct{}

	mu       sync.Mutex
	searches int
	ordered  []string
}

type stockRow struct {
	Name  string `json:"name"`
	Shelf string `json:"shelf,omitempty"`
}

func newShop(t *testing.T) *shop {
	t.Helper()
	s := &shop{t: t, home: t.TempDir(), arrived: make(chan struct{}, 1), letGo: make(chan struct{})}
	s.site = httptest.NewServer(s)
	t.Cleanup(s.site.Close)
	s.start()
	host := s.connect("/mcp", "", nil)
	s.find = host.learn("Find stock", "long rope", `"method":"GET","url":"`+s.site.URL+`/stock?q=rope"`,
		`[{"name":"long rope","shelf":"top"},{"name":"short rope","shelf":"low"}]`)
	s.order = host.learn("Order an item", "receipt for rope",
		`"method":"POST","url":"`+s.site.URL+`/orders","postData":{"mimeType":"application/x-www-form-urlencoded","text":"q=rope"}`,
		`{"receipt":"receipt for rope"}`)
	return s
}

// start runs a new service on the home, as a new process would.
func (s *shop) start() {
	var err error
	s.agent, err = agent.Open(s.home)
	require.NoError(s.t, err)
	a := s.agent
	s.service = New(Parts{
		HomeDir: a.Home.Dir, Library: a.Library, Runner: a.Runner, Resolver: a.Resolver, Approvals: a.Approvals,
		Batches: a.Batches,
		Teacher: a.Teacher, Sessions: a.Sessions, Logins: a.Logins, Markets: a.Markets,
		Worker: a.Worker, Requester: a.Requester, Savings: a.Savings, Purse: a.Purse,
	})
	s.api = httptest.NewServer(s.service.Handler(s.t.Context(), token))
	s.t.Cleanup(s.agent.Sessions.CloseAll)
	s.t.Cleanup(s.api.Close)
	s.t.Cleanup(s.service.Close)
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	item := r.FormValue("q")
	if item == "slow" {
		s.arrived <- struct{}{}
		select {
		case <-s.letGo:
		case <-r.Context().Done():
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodPost {
		s.ordered = append(s.ordered, item)
		_ = json.NewEncoder(w).Encode(object{"receipt": "receipt for " + item})
		return
	}
	s.searches++
	_ = json.NewEncoder(w).Encode(stockOf(item))
}

func stockOf(item string) []stockRow {
	rows := []stockRow{{"long " + item, "top"}}
	for i := 1; item == "everything" && i < manyRows; i++ {
		rows = append(rows, stockRow{fmt.Sprint("everything ", i), "the shelf that is furthest from the door"})
	}
	return rows
}

func (s *shop) requireSeen(searches int, ordered ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	require.Equal(s.t, searches, s.searches)
	require.Equal(s.t, ordered, s.ordered)
}

func (s *shop) siteName() string { return s.site.Listener.Addr().String() }

func item(skill, name string) object { return object{"skill": skill, "inputs": object{"item": name}} }

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(r)
}

// A host is an MCP client, which holds every output to its documented schema.
type host struct {
	t       *testing.T
	session *mcp.ClientSession
	tools   map[string]*mcp.Tool
}

// connect gives a host that can put questions to a person only if there is one.
func (s *shop) connect(path, version string, person func(question string) *mcp.ElicitResult) *host {
	s.t.Helper()
	options := &mcp.ClientOptions{}
	if person != nil {
		options.ElicitationHandler = func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return person(r.Params.Message), nil
		}
	}
	transport := &mcp.StreamableClientTransport{Endpoint: s.api.URL + path, HTTPClient: &http.Client{Transport: bearer{}}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(s.t.Context(), transport,
		&mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = session.Close() })
	h := &host{t: s.t, session: session}
	h.list()
	return h
}

func (h *host) list() {
	h.tools = map[string]*mcp.Tool{}
	for tool, err := range h.session.Tools(h.t.Context(), nil) {
		require.NoError(h.t, err)
		h.tools[tool.Name] = tool
	}
}

func (h *host) try(tool string, arguments object) (*mcp.CallToolResult, string) {
	h.t.Helper()
	result, err := h.session.CallTool(h.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(h.t, err)
	return result, result.Content[0].(*mcp.TextContent).Text
}

func (h *host) refusal(tool string, arguments object) string {
	h.t.Helper()
	result, text := h.try(tool, arguments)
	require.True(h.t, result.IsError, text)
	return text
}

func use[Out any](h *host, tool string, arguments object) (out Out) {
	h.t.Helper()
	result, text := h.try(tool, arguments)
	require.NotNil(h.t, result.StructuredContent, text)
	require.LessOrEqual(h.t, len(text), maxReplyBytes)
	resolved, err := documentedOutput(tool).Resolve(&jsonschema.ResolveOptions{})
	require.NoError(h.t, err)
	// The client keeps numbers as json.Number, which the validator takes for strings.
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(h.t, err)
	var output object
	require.NoError(h.t, json.Unmarshal(structured, &output))
	if output["left_out"] == nil {
		require.NoError(h.t, resolved.Validate(output))
	}
	require.NoError(h.t, json.Unmarshal([]byte(text), &out))
	return out
}

// documentedOutput returns the schema that the OpenAPI document gives for a tool. A site's own tools answer as run does.
func documentedOutput(tool string) *jsonschema.Schema {
	for _, op := range New(Parts{}).operations() {
		if op.name == tool {
			return op.output()
		}
	}
	return schemaFor[outcome]()
}

func (h *host) learn(intent, answer, request, response string) (id string) {
	h.t.Helper()
	path := filepath.Join(h.t.TempDir(), "task.har")
	writeHAR(h.t, path, request, fmt.Sprintf(`"text":%q`, response))
	recording := object{"har": path, "inputs": object{"item": "rope"}, "answer": answer}
	return use[learnOutput](h, "learn", object{"intent": intent, "recordings": []object{recording}}).Skills[0].ID
}

func writeHAR(t *testing.T, path, request, content string) {
	t.Helper()
	entry := `{"request":{` + request + `},"response":{"status":200,"content":{"mimeType":"application/json",` + content + `}}}`
	require.NoError(t, os.WriteFile(path, []byte(`{"log":{"entries":[`+entry+`]}}`), 0o600))
}

// rest calls the API with its token, unless change says otherwise.
func (s *shop) rest(route, body string, change ...func(*http.Request)) (int, string) {
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(s.t.Context(), method, s.api.URL+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	for _, f := range change {
		f(request)
	}
	response := httptest.NewRecorder()
	s.api.Config.Handler.ServeHTTP(response, request)
	return response.Code, response.Body.String()
}

func fetch[Out any](s *shop, route, body string) (out Out) {
	s.t.Helper()
	status, text := s.rest(route, body)
	require.Equal(s.t, http.StatusOK, status, text)
	require.NoError(s.t, json.Unmarshal([]byte(text), &out))
	return out
}
