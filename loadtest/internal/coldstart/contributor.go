package coldstart

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/scratch"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/sandbox"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	intent        = "Search the plants of the nursery for a word"
	searchField   = "input[type=search]"
	answerTable   = "table.rows-and-columns"
	unseenWord    = "juniper"
	replaysToTime = 5
)

// A contributor is an agent with a wallet at a sandbox.
type contributor struct {
	folder *scratch.Folder
	agent  *agent.Agent
	market api.Client
}

func startContributor(ctx context.Context) (_ *contributor, stop func(), err error) {
	c := &contributor{}
	if _, err := chromium.Install(ctx, os.Stderr); err != nil {
		return nil, nil, err
	}
	if c.folder, err = scratch.New("loadtest"); err != nil {
		return nil, nil, err
	}
	running, cancel := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cancel(sandbox.Run(running, sandbox.Config{
			Dir: c.folder.Path("sandbox"), Listen: "127.0.0.1:0", Progress: os.Stderr, Logger: slog.New(slog.DiscardHandler),
		}))
	}()
	stop = func() { cancel(nil); <-ended; c.folder.Remove() }
	if err := c.join(running); err != nil {
		stop()
		return nil, nil, err
	}
	return c, stop, nil
}

func (c *contributor) join(ctx context.Context) (err error) {
	var urls api.Sandbox
	for urls.MarketURL == "" {
		if pause.For(ctx, 50*time.Millisecond) != nil {
			return context.Cause(ctx)
		}
		ready, _ := os.ReadFile(c.folder.Path("sandbox/sandbox.json"))
		_ = json.Unmarshal(ready, &urls)
	}
	if c.agent, err = agent.Open(c.folder.Path("home")); err != nil {
		return err
	}
	_, err = c.agent.Purse.ChangeSettings(func(s *purse.Settings) { s.Network, s.RPCURL = solana.Devnet.Name, urls.RPCURL })
	if err := errors.Join(err, c.agent.Purse.SaveKey(solana.NewKey())); err != nil {
		return err
	}
	c.market, err = c.agent.Purse.Client(ctx, urls.MarketURL)
	return err
}

func (c *contributor) measure(ctx context.Context, n int) (r round, err error) {
	site, err := datasette.Start(ctx, c.folder.Path(fmt.Sprint("site-", n)), os.Stderr)
	if err != nil {
		return r, err
	}
	defer site.Stop()
	page := site.URL + datasette.TablePath
	// The first run only warms the site's caches, so that neither the plain browser nor the recordings pay for that.
	for range 2 {
		if r.browser, r.openBrowser, err = plainBrowser(ctx, page); err != nil {
			return r, err
		}
	}

	var browsed teach.Browsed
	var recordings []trace.Recording
	for _, word := range []string{"fern", "heather"} {
		began := time.Now()
		if browsed, err = c.agent.Teacher.Browse(ctx, teach.Demonstration{
			URL: page, Intent: intent, Inputs: map[string]string{"word": word}, Answer: answerTable,
			Steps: []capture.Step{
				{Action: capture.Fill, Selector: searchField, Value: "{word}"}, {Action: capture.Press, Value: "Enter"},
			},
		}); err != nil {
			return r, err
		}
		learning := fromMS(browsed.Timing.LearnMS)
		r.recording, r.learning, r.launches = r.recording+time.Since(began)-learning, r.learning+learning, r.launches+fromMS(browsed.Timing.LaunchMS)
		recording, err := c.agent.Recordings.Read(browsed.Recording)
		if err != nil {
			return r, err
		}
		recordings = append(recordings, recording)
	}

	began := time.Now()
	submission, err := c.agent.Publisher.Publish(ctx, c.market, browsed.Skill,
		api.PublishRequest{Probe: map[string]string{"word": "fern"}})
	if r.publishing = time.Since(began); err != nil || submission.State != api.SubmissionListed {
		return r, errors.Join(fmt.Errorf("the skill was not listed: %s", submission.Reason), err)
	}
	if r.replay, err = c.replay(ctx, browsed.Skill); err != nil {
		return r, err
	}
	if r.learnOnce, err = timeLearning(recordings, 1); err != nil {
		return r, err
	}
	r.learnTenfold, err = timeLearning(recordings, 10)
	return r, err
}

func (c *contributor) replay(ctx context.Context, id string) (time.Duration, error) {
	began := time.Now()
	for range replaysToTime {
		result, err := c.agent.Runner.Run(ctx, id, replay.Call{Inputs: map[string]string{"word": unseenWord}})
		if err != nil || !bytes.Contains(result.Result, []byte(datasette.Matching(unseenWord)[0].Code)) {
			return 0, errors.Join(fmt.Errorf("the replay gave no right answer: %s", result.Reason), err)
		}
	}
	return time.Since(began) / replaysToTime, nil
}

// timeLearning times learning from the recordings with each exchange repeated. The learner must consider every copy.
func timeLearning(recordings []trace.Recording, times int) (time.Duration, error) {
	recordings = slices.Clone(recordings)
	for i := range recordings {
		recordings[i].Exchanges = slices.Repeat(recordings[i].Exchanges, times)
	}
	began := time.Now()
	_, err := learn.Learn(recordings, intent)
	return time.Since(began), err
}

func fromMS(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }
