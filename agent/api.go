package agent

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
)

const maxCallBytes = 4 << 20

// TokenPath is the private file that holds the local API's token, once Token has made one.
func (a *Agent) TokenPath() string { return filepath.Join(a.home, "token") }

// Token returns the home's own token for the local API.
func (a *Agent) Token() (token string, err error) {
	err = a.locked("token", func() error {
		saved, err := os.ReadFile(a.TokenPath())
		if token = strings.TrimSpace(string(saved)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		token = rand.Text()
		return writePrivate(a.TokenPath(), []byte(token+"\n"))
	})
	return token, err
}

// Handler returns the local API. Everything but /healthz needs token as a bearer
// token, and no web page can call it, since it can use the vault.
func (a *Agent) Handler(token string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, apiStatus{Status: "ok"}) })
	mux.HandleFunc("POST /v1/skills/{id}/run", a.serveRun)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		proven := token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
		switch {
		// A page reaches loopback under a name of its own, or sends its origin.
		case !netguard.IsLoopbackURL("http://"+r.Host) || r.Header.Get("Origin") != "":
			refuse(w, http.StatusForbidden, errors.New("the local API answers programs on this machine, not web pages"))
		case !proven && r.URL.Path != "/healthz":
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, errors.New("send the local API's token as a bearer token"))
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// serveRun answers 200 however the run ends, since the result says how.
func (a *Agent) serveRun(w http.ResponseWriter, r *http.Request) {
	var call struct {
		replay.Call
		Inputs map[string]inputValue `json:"inputs"`
	}
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCallBytes))
	// A misspelt dry_run must not send the request.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&call); err != nil {
		refuse(w, http.StatusBadRequest, fmt.Errorf(`the body must be JSON such as {"inputs": {"NAME": "VALUE"}}: %w`, err))
		return
	}
	call.Call.Inputs = make(map[string]string, len(call.Inputs))
	for name, value := range call.Inputs {
		call.Call.Inputs[name] = string(value)
	}
	switch result, err := a.Run(r.Context(), r.PathValue("id"), call.Call); {
	case errors.Is(err, ErrNotInstalled):
		refuse(w, http.StatusNotFound, err)
	case err != nil:
		refuse(w, http.StatusInternalServerError, err)
	default:
		reply(w, http.StatusOK, result)
	}
}

// An inputValue is a string, or a number or boolean as it was written.
type inputValue string

func (v *inputValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case '{', '[', 'n':
		return errors.New("an input is a string, a number or a boolean")
	}
	*v = inputValue(data)
	return nil
}

type apiStatus struct {
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

func refuse(w http.ResponseWriter, status int, err error) {
	reply(w, status, apiStatus{Status: string(replay.Failed), Error: err.Error()})
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
