package apptasks

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func gitea(d apps.Data) Suite {
	g := forge{d}
	return Suite{
		Product: apps.Gitea,
		SignIn: SignIn{
			Start: "/user/login", Steps: []string{"login", "press Enter", "wait #dashboard-repo-list"}, ByHand: g.signIn,
		},
		Tasks: []Task{g.search(), g.firstHit(), g.label(), g.newIssue(), g.comment()},
	}
}

// A forge makes the tasks for a Gitea with this data.
type forge struct{ apps.Data }

const (
	giteaText = `<div class="render-content markup"`
	// giteaReady waits for Gitea's script, which loads after the page. Menus and forms do not work before.
	giteaReady = "wait .ui.dropdown[tabindex]"
)

// issues is the path of a repository's issues.
func (g forge) issues(repository string) string {
	return "/" + g.Username + "/" + repository + "/issues"
}

func (g forge) api(repository string) string { return "/api/v1/repos/" + g.Username + "/" + repository }

func (g forge) signIn(ctx context.Context, c *apps.Client) error {
	if _, err := c.PostForm(ctx, "/user/login", url.Values{"user_name": {g.Username}, "password": {g.Password}}); err != nil {
		return err
	}
	page, err := c.Get(ctx, "/", nil)
	c.Header.Set("X-Csrf-Token", between(page, "csrfToken: '", "'"))
	return err
}

func (g forge) list(ctx context.Context, c *apps.Client, repository string, query url.Values) (string, error) {
	page, err := c.Get(ctx, g.issues(repository), query)
	return between(page, `id="issue-list"`, "<footer"), err
}

func (g forge) search() Task {
	return Task{
		Name: "search", Intent: "Search the issues of a repository for a word",
		Start:  g.issues("{repository}"),
		Steps:  []string{"fill input[name=q] with {word}", "press Enter", `wait input[name=q][value="{word}"]`},
		Answer: "#issue-list",
		Case: func(n int) Case {
			r := Subject(g.Data, n)
			return Reading(g.Data, Inputs{"repository": r.Station, "word": r.Instrument}, code,
				apps.Repair{Station: r.Station, Instrument: r.Instrument})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return g.list(ctx, c, in["repository"], url.Values{"q": {in["word"]}})
		},
	}
}

func (g forge) firstHit() Task {
	return Task{
		Name: "first-hit", Intent: "Find the issue for a job in a repository and read its description",
		Start: g.issues("{repository}"),
		Steps: []string{
			"fill input[name=q] with {job}", "press Enter", `wait input[name=q][value="{job}"]`, "click #issue-list a.issue-title",
		},
		Answer: ".comment-body .render-content",
		Case: func(n int) Case {
			r := Subject(g.Data, n)
			return Reading(g.Data, Inputs{"repository": r.Station, "job": r.Code}, serial, r)
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			hits, err := g.list(ctx, c, in["repository"], url.Values{"q": {in["job"]}})
			if err != nil {
				return "", err
			}
			issue := g.issues(in["repository"]) + "/"
			page, err := c.Get(ctx, issue+between(hits, `href="`+issue, `"`), nil)
			return between(page, giteaText, "</div>"), err
		},
	}
}

func (g forge) label() Task {
	return Task{
		Name: "label", Intent: "List the issues of a repository that have a label",
		Start: g.issues("{repository}"),
		Steps: []string{
			giteaReady, "click #issue-filters .label-filter", "click #issue-filters .label-filter a.item with {label}",
			"wait #issue-filters .label-filter:has(.octicon-check)",
		},
		Answer: "#issue-list",
		Case: func(n int) Case {
			r := Subject(g.Data, n)
			return Reading(g.Data, Inputs{"repository": r.Station, "label": r.Fault}, code,
				apps.Repair{Station: r.Station, Fault: r.Fault})
		},
		// A label's id differs between repositories. The API gives it for less than the page with the menu does.
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			type label struct {
				ID   int
				Name string
			}
			var labels []label
			text, err := c.Get(ctx, g.api(in["repository"])+"/labels", nil)
			if err == nil {
				err = json.Unmarshal([]byte(text), &labels)
			}
			if err != nil {
				return "", err
			}
			at := slices.IndexFunc(labels, func(l label) bool { return l.Name == in["label"] })
			if at < 0 {
				return "", fmt.Errorf("no label is named %s", in["label"])
			}
			return g.list(ctx, c, in["repository"], url.Values{"labels": {strconv.Itoa(labels[at].ID)}})
		},
	}
}

// submit posts a form as Gitea's script does, and returns the page to which the answer sends it.
func (g forge) submit(ctx context.Context, c *apps.Client, path string, form url.Values) (string, error) {
	answer, err := c.PostForm(ctx, path, form)
	if err != nil {
		return "", err
	}
	return c.Get(ctx, between(answer, `"redirect":"`, `"`), nil)
}

func (g forge) newIssue() Task {
	return Task{
		Name: "new-issue", Intent: "Create an issue in a repository", NeedsLogin: true,
		Start: g.issues("{repository}") + "/new",
		Steps: []string{
			giteaReady, "fill #issue_title with {title}", "fill textarea[name=content] with {text}",
			"click #new-issue button.primary with Create Issue", "wait #issue-title-display",
		},
		Answer: "#issue-title-display h1, .comment-body .render-content",
		Case: func(n int) Case {
			title, text := NewMark("TT", n), NewMark("TX", n)
			return Case{Want: []string{title, text}, Inputs: Inputs{
				"repository": Subject(g.Data, n).Station, "title": "Mast & cable check " + title, "text": "Ladder needed for " + text,
			}}
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return g.submit(ctx, c, g.issues(in["repository"])+"/new", url.Values{"title": {in["title"]}, "content": {in["text"]}})
		},
		ReadBack: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return c.Get(ctx, g.api(in["repository"])+"/issues", nil)
		},
	}
}

func (g forge) comment() Task {
	return Task{
		Name: "comment", Intent: "Add a comment to an issue of a repository", NeedsLogin: true,
		Start:  g.issues("{repository}") + "/{number}",
		Steps:  []string{giteaReady, "fill #comment-form textarea[name=content] with {text}", "click #comment-button"},
		Answer: ".timeline-item.comment:target .render-content",
		Case: func(n int) Case {
			// Later cases are spread over several issues, so that no page grows long.
			number, text := 3+n, NewMark("CM", n)
			if n >= Lessons {
				number = 3 + Lessons + n%11
			}
			return Case{Want: []string{text}, Inputs: Inputs{
				"repository": Subject(g.Data, n).Station, "number": strconv.Itoa(number), "text": "Spare part sent as " + text,
			}}
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return g.submit(ctx, c, g.issues(in["repository"])+"/"+in["number"]+"/comments", url.Values{"content": {in["text"]}})
		},
		ReadBack: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return c.Get(ctx, g.api(in["repository"])+"/issues/"+in["number"]+"/comments", nil)
		},
	}
}
