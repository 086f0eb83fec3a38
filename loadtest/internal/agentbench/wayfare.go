package agentbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// A wayfare is an agent that has Wayfare's MCP server, with a new home and no market.
type wayfare struct {
	*host
	workspace string
	// brief is false to take that argument out of those that the server hands back.
	brief bool
	// skills has what was learned, by the intent that it was taught for.
	skills map[string]learnedSkill
}

type learnedSkill struct {
	ID     string
	Fields []string `json:"result_fields"`
	// Arguments are the server's own for the next run.
	Arguments wayfareRun
}

func startWayfare(ctx context.Context, s setting) (agent, error) {
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(s.program, args...)
		cmd.Env = append(os.Environ(), "WAYFARE_HOME="+filepath.Join(s.dir, "home"), "WAYFARE_MARKET=",
			"WAYFARE_KEYRING=off", "WAYFARE_CHROMIUM="+s.chromium)
		return cmd
	}
	// The person does this much, where Playwright's agent is told the password and given a folder to work in.
	if err := child.Run(ctx, command("settings", "file_folders="+s.workspace)); err != nil {
		return nil, err
	}
	for _, app := range s.apps {
		save := command("vault", "set", app.URL, "--username", app.Data.Username, "--password-stdin")
		save.Stdin = strings.NewReader(app.Data.Password)
		if err := child.Run(ctx, save); err != nil {
			return nil, err
		}
	}
	h, err := startHost(ctx, command("mcp"), s.trace)
	return &wayfare{host: h, workspace: s.workspace, brief: s.brief, skills: map[string]learnedSkill{}}, err
}

// ask calls one of Wayfare's tools, whose replies are JSON.
func ask[Reply any](ctx context.Context, h *host, tool string, arguments any) (reply Reply, _ error) {
	text, err := h.call(ctx, tool, arguments)
	if err != nil {
		return reply, err
	}
	return reply, json.Unmarshal([]byte(text), &reply)
}

func (w *wayfare) first(ctx context.Context, j job) (string, error) { return j.eachPart(ctx, w.teach) }

func (w *wayfare) teach(ctx context.Context, v visit) (string, error) {
	tab := &wayfareTab{host: w.host}
	if err := tab.use(ctx, "browse_open", wayfareArguments{URL: v.url, Intent: v.intent, Inputs: v.inputs}); err != nil {
		return "", err
	}
	finish := wayfareArguments{Session: tab.Session, Description: v.intent, Effect: "read"}
	if v.writes {
		finish.Effect = "write"
	}
	err := perform(ctx, tab, v.steps)
	if err == nil && tab.downloaded == "" {
		finish.Answer, err = tab.seek(ctx, "answer", func(p page) string { return p.holder(v.question) })
	}
	if err != nil {
		// Only a few pages can be open, and the other tasks need theirs.
		_, closing := w.call(ctx, "browse_close", wayfareArguments{Session: tab.Session})
		return "", errors.Join(err, closing)
	}
	finished, err := ask[struct {
		Result  json.RawMessage
		Learned learnedSkill
	}](ctx, w.host, "browse_finish", finish)
	if err != nil {
		return "", err
	}
	w.skills[v.intent] = finished.Learned
	if tab.downloaded != "" {
		content, err := os.ReadFile(tab.downloaded)
		return string(content), err
	}
	return string(finished.Result), nil
}

// repeat runs what was learned. If Wayfare said that it learned nothing, the agent has only the browser.
func (w *wayfare) repeat(ctx context.Context, j job) (string, error) {
	switch {
	case !w.hasSkillFor(j.task):
		return w.first(ctx, j)
	case len(j.parts) > 1:
		return w.runChain(ctx, j)
	default:
		return w.run(ctx, j.visit(j.parts[0], j.Inputs))
	}
}

func (w *wayfare) hasSkillFor(t task) bool {
	return !slices.ContainsFunc(t.parts, func(p part) bool { return w.skills[p.intent].ID == "" })
}

// A wayfareRun is the arguments of run, or a step of run_many.
type wayfareRun struct {
	Skill  string            `json:"skill"`
	Inputs apptasks.Inputs   `json:"inputs,omitempty"`
	From   map[string]string `json:"from,omitempty"`
	Fields []string          `json:"fields,omitempty"`
	Limit  int               `json:"limit,omitempty"`
	SaveTo string            `json:"save_to,omitempty"`
	Brief  bool              `json:"brief,omitempty"`
}

// narrowRun asks for no more of a result than the visit needs, as Playwright's agent does with its searches.
func (w *wayfare) narrowRun(v visit) wayfareRun {
	learned := w.skills[v.intent]
	call := learned.Arguments
	call.Inputs, call.Brief = apptasks.Inputs{}, call.Brief && w.brief
	for name := range learned.Arguments.Inputs {
		for word, value := range v.free {
			if strings.Contains(name, word) {
				call.Inputs[name] = value
			}
		}
	}
	maps.Copy(call.Inputs, v.inputs)
	if field := v.question.likeliestField(learned.Fields); field != "" {
		call.Fields = []string{field}
	}
	if v.writes && len(learned.Fields) > 1 {
		// The status tells whether it worked, and the result may list all that the site holds.
		call.Fields, call.Limit = learned.Fields[:1], 1
	}
	if v.savesFile() {
		call.SaveTo = w.workspace
	}
	return call
}

// A wayfareOutcome is the reply of run or run_many, or an item of the latter's result.
type wayfareOutcome struct {
	Status, Code, Reason, Cursor string
	Result                       json.RawMessage
}

// answer is the result alone. The rest of a reply may repeat the inputs, which must not pass for an answer.
func (o wayfareOutcome) answer() (string, error) {
	switch {
	case o.Status != "succeeded":
		return "", fmt.Errorf("the run ended as %s (%s): %s", o.Status, o.Code, o.Reason)
	case o.Cursor != "":
		return "", errors.New("the result has a second part, which would go unchecked")
	}
	return string(o.Result), nil
}

func (w *wayfare) resultOf(ctx context.Context, tool string, arguments any) (string, error) {
	ran, err := ask[wayfareOutcome](ctx, w.host, tool, arguments)
	if err != nil {
		return "", err
	}
	return ran.answer()
}

func (w *wayfare) run(ctx context.Context, v visit) (string, error) {
	result, err := w.resultOf(ctx, "run", w.narrowRun(v))
	if err != nil || !v.savesFile() {
		return result, err
	}
	var saved struct{ Path string }
	if err := json.Unmarshal([]byte(result), &saved); err != nil || saved.Path == "" {
		return "", fmt.Errorf("the result names no file: %.200s", result)
	}
	content, err := os.ReadFile(saved.Path)
	return string(content), err
}

// runChain does all the parts in one call, in which each feeds the next with its likeliest field.
func (w *wayfare) runChain(ctx context.Context, j job) (string, error) {
	var chain struct {
		Steps []wayfareRun `json:"steps"`
		Brief bool         `json:"brief,omitempty"`
	}
	inputs, from := j.Inputs, map[string]string(nil)
	for _, p := range j.parts {
		step := w.narrowRun(j.visit(p, inputs))
		chain.Brief, step.Brief, step.From = step.Brief, false, from
		if p.feeds != "" {
			if len(step.Fields) == 0 {
				return "", fmt.Errorf("no field of %v is named like the %s", w.skills[p.intent].Fields, p.feeds)
			}
			// A step that has fields of its own would be shown too.
			inputs, from, step.Fields = nil, map[string]string{p.feeds: step.Fields[0]}, nil
		}
		chain.Steps = append(chain.Steps, step)
	}
	result, err := w.resultOf(ctx, "run_many", chain)
	if err != nil {
		return "", err
	}
	var items []wayfareOutcome
	if err := json.Unmarshal([]byte(result), &items); err != nil || len(items) != 1 {
		return "", fmt.Errorf("the chain's result is not one item: %.200s", result)
	}
	return items[0].answer()
}
