package agentbench

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// A task is written once, and done through both servers.
type task struct {
	name string
	// parts has one part, unless the task needs several skills.
	parts []part
	// nth returns the inputs of the first part, and what makes the last part's answer right.
	nth func(n int) apptasks.Case
	// free has values that the task leaves to the agent, by a word of their name. The page picks them itself, and a
	// skill may ask for them.
	free apptasks.Inputs
	// seed adds what a case needs to the application, before anything is measured. It may be nil.
	seed func(context.Context, *apps.Client, apptasks.Case) error
	// verify is set for a write, and asks the application whether it was done exactly once.
	verify func(context.Context, *apps.Client, apptasks.Case) error
}

// A part is what one skill does.
type part struct {
	product apps.Product
	intent  string
	// start is the path of the first page, with {name} for an input. It is the only address that a client is given.
	start string
	// script returns the steps, and what to read after them. A download has nothing to read.
	script func(apptasks.Inputs) ([]step, question)
	// feeds names the input of the next part that this part's answer is.
	feeds string
}

// fileInput is the input that names a file to upload. The file holds its own name.
const fileInput = "file"

// A job is one case of a task, on running applications.
type job struct {
	task
	apptasks.Case
	apps installations
}

// A visit is one part of a job.
type visit struct {
	intent, url  string
	inputs, free apptasks.Inputs
	steps        []step
	question     question
	writes       bool
}

func (v visit) savesFile() bool { return v.question.mark == nil }

// newJob puts in place what the nth case of a task needs.
func newJob(ctx context.Context, t task, n int, s setting) (job, error) {
	j := job{task: t, Case: t.nth(n), apps: s.apps}
	if name := j.Inputs[fileInput]; name != "" {
		j.Inputs[fileInput] = filepath.Join(s.workspace, name)
		if err := os.WriteFile(j.Inputs[fileInput], []byte(contentOf(name)), 0o600); err != nil {
			return j, err
		}
	}
	if t.seed == nil {
		return j, nil
	}
	return j, t.seed(ctx, j.client(), j.Case)
}

func contentOf(file string) string { return "Readings for " + filepath.Base(file) + "\n" }

func (j job) client() *apps.Client { return j.apps[j.parts[0].product.Name].client }

func (j job) visit(p part, inputs apptasks.Inputs) visit {
	v := visit{intent: p.intent, url: j.apps[p.product.Name].URL + p.start, inputs: inputs, free: j.free, writes: j.verify != nil}
	for name, value := range inputs {
		v.url = strings.ReplaceAll(v.url, "{"+name+"}", value)
	}
	v.steps, v.question = p.script(inputs)
	return v
}

// eachPart does the parts in turn, each with the answer of the one before, and returns the last answer.
func (j job) eachPart(ctx context.Context, do func(context.Context, visit) (string, error)) (answer string, err error) {
	inputs := j.Inputs
	for _, p := range j.parts {
		v := j.visit(p, inputs)
		if answer, err = do(ctx, v); err != nil {
			return "", err
		}
		if p.feeds != "" {
			inputs = apptasks.Inputs{p.feeds: v.question.mark.FindString(answer)}
		}
	}
	return answer, nil
}

// errWrong marks a job that its client took for done, and that the application's data contradicts. A job that fails
// in any other way is unfinished.
var errWrong = errors.New("wrong")

// check returns what is wrong with a read's answer, or with what a write left in the application.
func (j job) check(ctx context.Context, answer string) error {
	err := j.Check(answer)
	if j.verify != nil {
		err = j.verify(ctx, j.client(), j.Case)
	}
	if _, unreachable := errors.AsType[*url.Error](err); unreachable {
		return fmt.Errorf("the write could not be read back: %w", err)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errWrong, err)
	}
	return nil
}

// exactly asks for the element that shows a value.
func exactly(value string) question {
	return question{mark: regexp.MustCompile(regexp.QuoteMeta(value))}
}
