package chromium

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const proxyLoginTimeout = time.Minute

// signInToProxy answers the proxy's challenge once, in the first blank page. The browser then remembers the login for
// all its tabs, workers and WebSockets. It takes none on its command line, where other users could read it anyway.
func (p *Process) signInToProxy(login *url.Userinfo) error {
	// Ending the browser ends the wait for its answer.
	timeout := time.AfterFunc(proxyLoginTimeout, func() { killTree(p.cmd.Process) })
	defer timeout.Stop()
	c := &proxyLogin{process: p, login: login}
	page, err := c.firstPage()
	if err != nil {
		return err
	}
	var attached struct{ SessionID string }
	if err := c.call("", proto.TargetAttachToTarget{TargetID: page, Flatten: true}, &attached); err != nil {
		return err
	}
	if err := c.call(attached.SessionID, proto.FetchEnable{HandleAuthRequests: true}, nil); err != nil {
		return err
	}
	// No site has this name, and it does not matter what the proxy answers once it has the login.
	const fetch = `fetch('http://proxy-login.invalid/', {mode: 'no-cors', credentials: 'include', cache: 'no-store'})`
	if err := c.call(attached.SessionID, proto.RuntimeEvaluate{Expression: fetch, AwaitPromise: true}, nil); err != nil {
		return err
	}
	if !c.answered {
		return errors.New("the browser did not ask for the login: a policy of its own may forbid Basic authentication")
	}
	return c.call("", proto.TargetDetachFromTarget{SessionID: proto.TargetSessionID(attached.SessionID)}, nil)
}

// A proxyLogin speaks DevTools before the browser is handed to its client.
type proxyLogin struct {
	process  *Process
	login    *url.Userinfo
	sent     int
	answered bool
}

func (c *proxyLogin) firstPage() (proto.TargetTargetID, error) {
	type target struct {
		TargetID proto.TargetTargetID
		Type     string
	}
	for ; ; time.Sleep(15 * time.Millisecond) {
		var all struct{ TargetInfos []target }
		if err := c.call("", proto.TargetGetTargets{}, &all); err != nil {
			return "", err
		}
		if at := slices.IndexFunc(all.TargetInfos, func(t target) bool { return t.Type == "page" }); at >= 0 {
			return all.TargetInfos[at].TargetID, nil
		}
	}
}

// send numbers its requests below zero, so that the client never takes a late answer for one of its own.
func (c *proxyLogin) send(session string, request proto.Request) (id int, _ error) {
	c.sent++
	message, err := json.Marshal(struct {
		ID      int           `json:"id"`
		Session string        `json:"sessionId,omitempty"`
		Method  string        `json:"method"`
		Params  proto.Request `json:"params"`
	}{-c.sent, session, request.ProtoReq(), request})
	if err != nil {
		return 0, err
	}
	return -c.sent, c.process.Send(message)
}

// call lets requests go on while it waits for its answer.
func (c *proxyLogin) call(session string, request proto.Request, result any) error {
	id, err := c.send(session, request)
	for err == nil {
		var m struct {
			ID     int
			Method string
			Result json.RawMessage
			Error  *struct{ Message string }
			Params struct {
				RequestID     proto.FetchRequestID
				AuthChallenge struct{ Source string }
			}
		}
		var data []byte
		if data, err = c.process.Read(); err != nil {
			break
		}
		switch err = json.Unmarshal(data, &m); {
		case m.ID == id && m.Error != nil:
			return fmt.Errorf("%s: %s", request.ProtoReq(), m.Error.Message)
		case m.ID == id && result != nil:
			return json.Unmarshal(m.Result, result)
		case m.ID == id:
			return nil
		case m.Method == "Fetch.requestPaused":
			_, err = c.send(session, proto.FetchContinueRequest{RequestID: m.Params.RequestID})
		case m.Method == "Fetch.authRequired":
			_, err = c.send(session, proto.FetchContinueWithAuth{
				RequestID: m.Params.RequestID, AuthChallengeResponse: c.answer(m.Params.AuthChallenge.Source),
			})
		}
	}
	return err
}

func (c *proxyLogin) answer(asker string) *proto.FetchAuthChallengeResponse {
	if asker != "Proxy" || c.answered {
		return &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
	}
	c.answered = true
	password, _ := c.login.Password()
	return &proto.FetchAuthChallengeResponse{
		Response: proto.FetchAuthChallengeResponseResponseProvideCredentials, Username: c.login.Username(), Password: password,
	}
}
