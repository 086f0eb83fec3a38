package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/cdp"

	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

const (
	maxPageErrors = 200
	// maxErrorBytes is far more than is ever shown, so that a secret which it cuts in two is not.
	maxErrorBytes = 16 << 10
)

// An errorLog holds the latest things that went wrong in the pages.
type errorLog struct {
	latest []string
	total  int
}

// A shownValue is a script's value, as the protocol describes it.
type shownValue struct {
	Value       json.RawMessage
	Description string
	Preview     struct {
		Properties []struct{ Name, Value string }
	}
}

func (v shownValue) String() string {
	var text string
	if json.Unmarshal(v.Value, &text) == nil {
		return text
	}
	if v.Description == "Object" {
		var members []string
		for _, member := range v.Preview.Properties {
			// The browser cuts a long text short, and half of a secret would not be masked.
			if strings.Contains(member.Value, "…") {
				member.Value = "…"
			}
			if sensitive.IsPasswordName(member.Name) || sensitive.IsTokenName(member.Name) ||
				sensitive.IsSecretName(member.Name) && sensitive.HoldsToken(member.Value) {
				member.Value = mask.TypedMark
			}
			members = append(members, member.Name+": "+member.Value)
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	// An error's description goes on with its stack.
	message, _, _ := strings.Cut(v.Description, "\n    at ")
	return cmp.Or(message, string(v.Value))
}

func (l *errorLog) handle(event *cdp.Event) {
	switch event.Method {
	case "Runtime.consoleAPICalled":
		on(event, func(_ string, e struct {
			Type string
			Args []shownValue
		},
		) {
			if e.Type == "error" || e.Type == "assert" {
				l.add("console: " + strings.Trim(fmt.Sprint(e.Args), "[]"))
			}
		})
	case "Runtime.exceptionThrown":
		on(event, func(_ string, e struct {
			ExceptionDetails struct {
				Text      string
				Exception shownValue
			}
		},
		) {
			l.add("exception: " + cmp.Or(e.ExceptionDetails.Exception.String(), e.ExceptionDetails.Text))
		})
	}
}

// addRequest notes a request that failed. The browser asks for an icon by itself, and many sites have none.
func (l *errorLog) addRequest(h *hop) {
	if !strings.HasSuffix(h.URL, "/favicon.ico") {
		l.add(h.summary().String())
	}
}

func (l *errorLog) add(text string) {
	l.total++
	l.latest = append(l.latest[max(0, len(l.latest)+1-maxPageErrors):], strings.Clone(text[:min(len(text), maxErrorBytes)]))
}

// Errors returns the pages' console errors, exceptions and failed requests, after the first skip of them, and how many
// there have been in all. Only the latest 200 are kept. They are the site's own text, and are not masked.
func (s *Session) Errors(skip int) (texts []string, total int) {
	s.recorder.locked(func() {
		l := s.recorder.errors
		texts, total = slices.Clone(l.latest[max(0, len(l.latest)-max(0, l.total-skip)):]), l.total
	})
	return texts, total
}

// A SentRequest is a request of a page's, and how it ended.
type SentRequest struct {
	Request
	// Status is zero if no response has come, and Failure then says why, unless one may still come.
	Status  int
	Failure string
}

func (q SentRequest) String() string {
	outcome := cmp.Or(q.Failure, "no answer yet")
	if q.Status != 0 {
		outcome = strings.TrimSpace(fmt.Sprint(q.Status, " ", http.StatusText(q.Status)))
	}
	return q.Method + " " + q.URL + " -> " + outcome
}

func (h *hop) summary() SentRequest {
	sent := SentRequest{Request: Request{Method: h.Method, URL: h.URL, Kind: h.Kind}, Status: h.Status}
	if h.failure != "" {
		sent.Failure, _ = loadFailure(h.failure)
	}
	return sent
}

// Requests returns the requests for pages and data, and any other that failed, oldest first. They are not masked.
func (s *Session) Requests() (sent []SentRequest) {
	s.recorder.locked(func() {
		for _, h := range s.recorder.traffic.hops {
			isData := changesPage(h.Kind) || h.Kind == "websocket" || h.Kind == "eventsource"
			failed := h.Status >= http.StatusBadRequest || h.failure != ""
			if isData || failed && !strings.HasSuffix(h.URL, "/favicon.ico") {
				sent = append(sent, h.summary())
			}
		}
	})
	return sent
}
