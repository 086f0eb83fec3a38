package server

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/export"
)

const maxBodyBytes = 4 << 20

// Handler returns the local API. Everything but /healthz needs token as a bearer token, and no
// browser can call it, since it can use the vault. Idle MCP streams end when stopping is done.
func (s *Service) Handler(stopping context.Context, token string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, done{"ok"}) })
	mux.HandleFunc("POST /v1/skills/{skill}/run", s.serveRun)
	mux.HandleFunc("POST /v1/skills/{skill}/call", s.serveSkill)
	mux.HandleFunc("GET /v1/skills/{skill}/files/{name}", s.serveFile)
	mux.HandleFunc("GET /v1/openapi.json", s.serveOpenAPI)
	mux.HandleFunc("GET /v1/sites/{site}/openapi.json", s.serveSiteOpenAPI)
	streams := &streams{service: s, stopping: stopping, bySite: map[string]http.Handler{}}
	mux.Handle("/mcp", streams)
	mux.Handle("/v1/sites/{site}/mcp", streams)
	for _, op := range s.operations() {
		mux.HandleFunc(op.route, op.serve)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		proven := token != "" && strings.EqualFold(scheme, "Bearer") &&
			subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
		switch {
		// A web page can reach loopback only under a rebound host name, or with an Origin header. A browser that is
		// merely sent to the address sets Sec-Fetch-Site.
		case !netguard.IsLoopbackURL("http://"+r.Host) || r.Header.Get("Origin") != "" || r.Header.Get("Sec-Fetch-Site") != "":
			refuse(w, http.StatusForbidden, errors.New("the local API answers programs on this machine, not browsers"))
		case !proven && r.URL.Path != "/healthz":
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, errors.New("send the local API's token as a bearer token"))
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (op operation) serve(w http.ResponseWriter, r *http.Request) {
	arguments, err := op.argumentsIn(w, r)
	if err != nil {
		fail(w, err)
		return
	}
	out, err := op.call(r.Context(), arguments)
	if err != nil {
		fail(w, err)
		return
	}
	reply(w, http.StatusOK, out)
}

// serveSkill is a site's operation for one of its skills.
func (s *Service) serveSkill(w http.ResponseWriter, r *http.Request) {
	sk, err := s.library.Skill(r.PathValue("skill"))
	if err != nil {
		fail(w, err)
		return
	}
	s.skillOperation(sk.Name, sk).serve(w, r)
}

// argumentsIn joins the body with the texts in the query and the path.
func (op operation) argumentsIn(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := readBody(w, r)
	var members map[string]json.RawMessage
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		err = decode(body, &members)
	}
	if err != nil {
		return nil, err
	}
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	texts := r.URL.Query()
	for _, name := range wildcardsOf(op.route) {
		texts.Add(name, r.PathValue(name))
	}
	for name, values := range texts {
		var inBody string
		contradicted := members[name] != nil && (json.Unmarshal(members[name], &inBody) != nil || inBody != values[0])
		if contradicted || len(slices.Compact(values)) > 1 {
			return nil, invalid("%.40q is given twice, with different values", name)
		}
		members[name], _ = encode(values[0]) // A string always encodes.
	}
	return encode(members)
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return nil, fmt.Errorf("%w: read the body, of at most %d MiB: %w", home.ErrInvalid, maxBodyBytes>>20, err)
	}
	return body, nil
}

// A plainRun is the body of the plain run route. It can confirm a write, so it is not an operation and never a tool: it
// is for a program that holds the token.
type plainRun struct {
	Inputs  inputValues `json:"inputs,omitempty"`
	Confirm bool        `json:"confirm,omitempty"`
	DryRun  bool        `json:"dry_run,omitempty"`
	Pages   int         `json:"pages,omitempty"`
	Resume  string      `json:"resume,omitempty"`
	SaveTo  string      `json:"save_to,omitempty"`
	Site    string      `json:"site,omitempty"`
}

// serveRun answers 200 however the run ends, since the result says how.
func (s *Service) serveRun(w http.ResponseWriter, r *http.Request) {
	answer, err := s.runPlainly(w, r)
	if err != nil {
		fail(w, err)
		return
	}
	if len(answer.Result.Result) <= partBytes {
		reply(w, http.StatusOK, answer)
		return
	}
	// A long answer is written without a copy. It always encodes, so an error means that the caller has left.
	writeHeader(w, http.StatusOK, "application/json")
	_ = wording.WriteJSON(w, answer)
}

func (s *Service) runPlainly(w http.ResponseWriter, r *http.Request) (library.Answer, error) {
	// A query is refused. Otherwise ?dry_run=true would be ignored, and the request really sent.
	if r.URL.RawQuery != "" {
		return library.Answer{}, invalid("a run's arguments go in its body, and none in the query")
	}
	var in plainRun
	body, err := readBody(w, r)
	if err == nil {
		err = decode(body, &in)
	}
	if err != nil {
		return library.Answer{}, err
	}
	id := r.PathValue("skill")
	call := replay.Call{
		Inputs: in.Inputs.text(), Confirm: in.Confirm, DryRun: in.DryRun, Pages: in.Pages, Resume: in.Resume, SaveTo: in.SaveTo,
	}
	return s.runner.RunAt(r.Context(), id, library.Site{Address: in.Site}, call)
}

func (s *Service) serveFile(w http.ResponseWriter, r *http.Request) {
	var files map[string][]byte
	shape, err := s.library.Shape(r.PathValue("skill"))
	if err == nil {
		files, err = export.Files(shape)
	}
	switch name := r.PathValue("name"); {
	case err != nil:
		fail(w, err)
	case files[name] == nil:
		refuse(w, http.StatusNotFound, fmt.Errorf("a skill's files are %s", strings.Join(slices.Sorted(maps.Keys(files)), ", ")))
	case path.Ext(name) == ".json":
		send(w, http.StatusOK, "application/json", files[name])
	default:
		send(w, http.StatusOK, "text/plain; charset=utf-8", files[name])
	}
}

type errorBody struct {
	Status replay.Status `json:"status"`
	Error  string        `json:"error"`
	// Code is the market's, if the refusal is.
	Code string `json:"code,omitempty"`
}

func fail(w http.ResponseWriter, err error) {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	_, unlearnable := errors.AsType[*refusal.Error](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	status := http.StatusInternalServerError
	problem, fromMarket := errors.AsType[*api.Problem](err)
	switch {
	case fromMarket && (problem.Status == http.StatusUnauthorized || problem.Status == http.StatusForbidden):
		// In this API, 401 and 403 mean that the caller's own token is wrong, so the market's are not passed on.
		status = http.StatusUnprocessableEntity
	case fromMarket && problem.Status < status:
		status = problem.Status
	case tooLarge:
		status = http.StatusRequestEntityTooLarge
	case is(library.ErrNotInstalled, teach.ErrNoPage, approval.ErrNotFound, errNoCall, errNoResult, errNoSite,
		batch.ErrNotFound, batch.ErrNoChain):
		status = http.StatusNotFound
	case is(home.ErrInvalid):
		status = http.StatusBadRequest
	case is(teach.ErrTooManyPages, errBusy):
		status = http.StatusTooManyRequests
	case unlearnable:
		status = http.StatusUnprocessableEntity
	}
	refuse(w, status, err)
}

func refuse(w http.ResponseWriter, status int, err error) {
	answer := errorBody{Status: replay.Failed, Error: wording.Explain(err)}
	if problem, fromMarket := errors.AsType[*api.Problem](err); fromMarket {
		answer.Code = problem.Code
	}
	reply(w, status, answer)
}

func reply[T any](w http.ResponseWriter, status int, value T) {
	body, err := encode(value)
	if err != nil {
		fail(w, err)
		return
	}
	send(w, status, "application/json", append(body, '\n'))
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	writeHeader(w, status, contentType)
	_, _ = w.Write(body)
}

func writeHeader(w http.ResponseWriter, status int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}
