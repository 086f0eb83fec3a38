package resolve

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// CodePageOpen means that the task is the caller's to do, in the Page of the resolution.
const CodePageOpen replay.Code = "page_open"

// browse opens the likely page for the intent. It sets no Status if it knows of none.
func (r *attempt) browse(ctx context.Context) error {
	named, rest := addressIn(r.intent.Text)
	request := teach.PageRequest{URL: cmp.Or(r.intent.URL, named), Intent: r.intent.Text, Inputs: r.intent.Inputs}
	if request.URL == "" {
		return nil
	}
	p, err := r.Teacher.OpenSession(ctx, request, library.Source{})
	cancelled := err != nil && ctx.Err() != nil
	if errors.Is(err, home.ErrInvalid) || cancelled {
		return err
	}
	if r.Path = PathBrowser; err != nil {
		r.Result = browser.Failure(replay.CodeUnreachable, err.Error())
		r.Next = advice.Of(advice.CheckBrowser)
		if errors.Is(err, teach.ErrTooManyPages) {
			r.Code, r.Next = replay.CodeRateLimited, advice.Plain("Finish or close one of the open pages, and call again.")
		}
		return nil
	}
	if !p.ShowsAnswer(rest) {
		r.handOver(p, "no skill fits, and the page does not show the answer yet")
		return nil
	}
	browsed, err := r.Sessions.Finish(ctx, p.ID, teach.Finish{})
	if err != nil && !errors.Is(err, teach.ErrNotLearned) {
		return errors.Join(err, r.Sessions.Close(p.ID))
	}
	r.Result, r.Skill, r.Notes = p.Result(p.View, browsed.Answer), browsed.Skill, append(r.Notes, browsed.Notes...)
	r.Timing = replay.Timing{TotalMS: browsed.Timing.LaunchMS + browsed.Timing.TaskMS, Requests: browsed.Exchanges}
	if err != nil {
		r.note("%v", err)
	}
	return nil
}

func (r *attempt) handOver(p *teach.Session, reason string) {
	r.Path, r.Page = PathBrowser, new(p.Page(0))
	r.Result = replay.Result{
		Status: replay.InputRequired, Via: replay.ViaRendered, Code: CodePageOpen, Reason: reason,
		Next: advice.Plain("Do the task in the open page, acting on its refs. " +
			"Then finish it with a description and the answer's ref, which learns the skill."),
	}
	switch r.Page.Wall {
	case replay.CodeLoginRequired:
		r.Next = advice.Plain("The page asks for a login, which the login action fills from the vault.").Then(r.Next)
	case replay.CodeChallenge:
		r.Next = advice.Of(advice.LeaveToPerson)
	default:
	}
}

// fileEndings are top-level domains that more often end a file's name, as in notes.md, so they do not make a word a
// host.
var fileEndings = words.NewSet("md py sh rs pl so zip mov java tf ps cc")

// addressIn returns the one URL or host that an intent names, and its other words.
func addressIn(text string) (address, rest string) {
	var found, others []string
	for word := range strings.FieldsSeq(text) {
		if address := asAddress(strings.TrimRight(strings.TrimLeft(word, `("'<`), `.,;:!?)"'>`)); address != "" {
			found = append(found, address)
		} else {
			others = append(others, word)
		}
	}
	if len(slices.Compact(found)) != 1 {
		return "", text
	}
	return found[0], strings.Join(others, " ")
}

func asAddress(word string) string {
	if lower := strings.ToLower(word); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		return word
	}
	u, err := url.Parse("//" + word)
	if err != nil || u.User != nil || strings.Contains(word, "://") {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if _, err := netip.ParseAddr(host); (err == nil || host == "localhost") && u.Port() != "" {
		return "http://" + word
	}
	_, err = publicsuffix.EffectiveTLDPlusOne(host)
	ending := host[strings.LastIndexByte(host, '.')+1:]
	_, known := publicsuffix.PublicSuffix("name." + ending)
	looksLikeFile := fileEndings[ending] && !strings.HasPrefix(host, "www.")
	if err != nil || !known || looksLikeFile {
		return ""
	}
	return "https://" + word
}
