package sitesbench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
	"github.com/wayfare-market/wayfare/replay"
)

// An agent is the wayfare program with a home of its own, and no market. It is driven only as a user would drive it.
type agent struct{ program, home string }

func (a agent) command(args ...string) *exec.Cmd {
	cmd := exec.Command(a.program, args...)
	// Of two settings with one name, the later counts.
	cmd.Env = append(os.Environ(), "WAYFARE_HOME="+a.home, "WAYFARE_MARKET=", "WAYFARE_KEYRING=off")
	return cmd
}

func (a agent) saveLogin(ctx context.Context, origin string, d apps.Data) error {
	cmd := a.command("vault", "set", origin, "--username", d.Username, "--password-stdin")
	cmd.Stdin = strings.NewReader(d.Password)
	return child.Run(ctx, cmd)
}

// teach does a task's lessons with `wayfare browse`, and returns the id of the skill that the last one left.
func (a agent) teach(ctx context.Context, script []string, task apptasks.Task) (skill string, err error) {
	var shown lesson
	for n := range apptasks.Lessons {
		c := task.Case(n)
		if shown, err = a.browse(ctx, script, task, c.Inputs); err != nil {
			return "", err
		}
		if err := shown.check(c); err != nil {
			return "", err
		}
	}
	if shown.Skill == "" {
		return "", &verdictError{refused, shown.Error}
	}
	return shown.Skill, nil
}

// A lesson is what `wayfare browse` printed.
type lesson struct{ Answer, Skill, Error string }

// check returns an error unless the page showed the right answer, since Wayfare was otherwise not taught the task.
func (l lesson) check(c apptasks.Case) error {
	if err := c.Check(l.Answer); err != nil {
		return &verdictError{unfinished, "the lesson did not reach its answer: " + cmp.Or(l.Error, err.Error())}
	}
	return nil
}

func (a agent) browse(ctx context.Context, script []string, task apptasks.Task, inputs apptasks.Inputs) (l lesson, _ error) {
	args := []string{"browse", strings.TrimPrefix(script[0], "goto "), "--intent", task.Intent, "--answer", task.Answer, "--json"}
	for _, step := range script[1:] {
		args = append(args, "--do", step)
	}
	for name, value := range inputs {
		args = append(args, "--input", name+"="+value)
	}
	var output bytes.Buffer
	cmd := a.command(args...)
	cmd.Stdout = &output
	// A refusal ends with an exit code of 1, and is described in the JSON.
	exit := child.Run(ctx, cmd)
	if err := json.Unmarshal(output.Bytes(), &l); err != nil {
		return l, fmt.Errorf("wayfare browse printed no JSON: %w", cmp.Or(exit, err))
	}
	return l, nil
}

// A localAPI is a running `wayfare serve`.
type localAPI struct {
	process *child.Process
	client  *apps.Client
}

func (a agent) serve(ctx context.Context) (*localAPI, error) {
	port, err := apps.FreePort(ctx)
	if err != nil {
		return nil, err
	}
	token, origin := rand.Text(), "http://"+apps.Address(port)
	cmd := a.command("serve", "--listen", apps.Address(port))
	cmd.Env = append(cmd.Env, "WAYFARE_TOKEN="+token)
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	api := &localAPI{process, apps.NewClient(origin)}
	api.client.Header.Set("Authorization", "Bearer "+token)
	ctx, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	if err := apps.AwaitAnswer(ctx, process, origin+"/healthz"); err != nil {
		api.stop()
		return nil, fmt.Errorf("start wayfare serve: %w", err)
	}
	return api, nil
}

func (api *localAPI) stop() {
	api.client.Close()
	api.process.Stop()
}

// run returns a skill's result as JSON, and the time from sending the call to reading all of the response.
func (api *localAPI) run(ctx context.Context, skill string, inputs apptasks.Inputs, confirm bool) (string, time.Duration, error) {
	call, err := json.Marshal(replay.Call{Inputs: inputs, Confirm: confirm})
	if err != nil {
		return "", 0, err
	}
	began := time.Now()
	response, err := api.client.Send(ctx, http.MethodPost, "/v1/skills/"+skill+"/run", nil, string(call))
	took := time.Since(began)
	if err != nil {
		return "", 0, &verdictError{unfinished, err.Error()}
	}
	answer, err := resultOf(response)
	return answer, took, err
}

// resultOf returns the result alone. The rest of a response repeats the inputs, which must not pass for an answer.
func resultOf(response string) (string, error) {
	var run struct {
		Status replay.Status
		Code   replay.Code
		Reason string
		Result json.RawMessage
	}
	if err := json.Unmarshal([]byte(response), &run); err != nil {
		return "", fmt.Errorf("read the local API's response: %w", err)
	}
	reason := fmt.Sprintf("%s: %s", run.Code, run.Reason)
	cutShort := []replay.Code{replay.CodeTimeout, replay.CodeUnreachable, replay.CodeCancelled}
	switch {
	case run.Status == replay.Succeeded:
		return string(run.Result), nil
	case run.Status == replay.OutcomeUnknown || slices.Contains(cutShort, run.Code):
		return "", &verdictError{unfinished, reason}
	default:
		return "", &verdictError{refused, reason}
	}
}
