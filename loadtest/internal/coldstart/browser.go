package coldstart

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/utils"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/pause"
)

// plainBrowser does the task twice, with nothing recorded. The first duration is from the launch until the answer
// shows. The second is for doing the task again in the same tab.
func plainBrowser(ctx context.Context, url string) (launched, again time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	began := time.Now()
	process, err := chromium.Launch(chromium.Options{})
	if err != nil {
		return 0, 0, err
	}
	defer process.Stop()
	// Rod's own backoff would add its pauses to the browser's time.
	eager := func() utils.Sleeper {
		return func(ctx context.Context) error { return pause.For(ctx, 5*time.Millisecond) }
	}
	err = rod.Try(func() {
		page := rod.New().ControlURL("").Client(cdp.New().Start(process)).NoDefaultDevice().Context(ctx).Sleeper(eager).MustConnect().MustPage()
		search := func() {
			page.MustNavigate(url).MustElement(searchField).MustEval(`() => this.focus()`)
			page.MustInsertText(unseenWord).Keyboard.MustType(input.Enter)
			page.MustElementR("h3", unseenWord)
			page.MustElementR(answerTable, regexp.QuoteMeta(datasette.Matching(unseenWord)[0].Code))
		}
		search()
		launched = time.Since(began)
		page.MustNavigate("about:blank")
		began = time.Now()
		search()
		again = time.Since(began)
	})
	if err != nil {
		return 0, 0, fmt.Errorf("search in a plain browser: %w", err)
	}
	return launched, again, nil
}
