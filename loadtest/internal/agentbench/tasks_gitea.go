package agentbench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

func (c catalogue) gitea() []task {
	login := signIn(c.giteaLogin(link("Sign In")))
	return []task{
		c.shared(apps.Gitea, "first-hit", func(in inputs) ([]step, question) {
			hit := control{role: roleLink, has: in["job"]}
			return []step{enter(field("Search"), in["job"]), click(hit)}, serial
		}),
		c.giteaAttachment(),
		c.giteaOwnIssues(),
		c.shared(apps.Gitea, "new-issue", func(in inputs) ([]step, question) {
			return []step{
				signIn(c.giteaLogin(control{})),
				fill(entry{field("Title"), in["title"]}, entry{field("Leave a comment"), in["text"]}),
				click(button("Create Issue")), await(in["title"]),
			}, exactly(in["title"])
		}),
		c.shared(apps.Gitea, "comment", func(in inputs) ([]step, question) {
			return []step{login, fill(entry{field("Leave a comment"), in["text"]}), click(button("Comment"))}, exactly(in["text"])
		}),
		c.giteaDeleteComment(login),
		c.giteaUpload(login),
	}
}

func (c catalogue) giteaLogin(door control) loginForm {
	return loginForm{account: c.Data, username: field("Username"), password: field("Password"), submit: button("Sign In"), door: door}
}

// issueInputs name the nth case's issue. Each task starts at another number, so that its issues are its own.
func (c catalogue) issueInputs(first, n int) inputs {
	return inputs{"repository": apptasks.Subject(c.Data, n).Station, "number": strconv.Itoa(first + n)}
}

func (c catalogue) issuePage() string { return "/" + c.Username + "/{repository}/issues/{number}" }

func (c catalogue) issueAPI(in inputs) string {
	return "/api/v1/repos/" + c.Username + "/" + in["repository"] + "/issues/" + in["number"]
}

// giteaOwnIssues starts on a page that sends a guest to the login form.
func (c catalogue) giteaOwnIssues() task {
	return task{
		name: "gitea/login",
		nth: func(n int) apptasks.Case {
			r := apptasks.Subject(c.Data, n)
			return apptasks.Reading(c.Data, inputs{"words": r.Instrument + " " + r.Fault},
				func(r apps.Repair) string { return r.Code }, apps.Repair{Instrument: r.Instrument, Fault: r.Fault})
		},
		parts: []part{{
			product: apps.Gitea, intent: "Search the issues of all my repositories", start: "/issues",
			script: func(in inputs) ([]step, question) {
				return []step{signIn(c.giteaLogin(control{})), enter(field("Search"), in["words"])}, jobCode.everyOne()
			},
		}},
	}
}

// giteaAttachment reads a file that Gitea opens in a new tab.
func (c catalogue) giteaAttachment() task {
	const name = "calibration.txt"
	return task{
		name: "gitea/second-tab",
		nth: func(n int) apptasks.Case {
			return apptasks.Case{Inputs: c.issueInputs(9, n), Want: []string{apptasks.NewMark("CS", n)}}
		},
		seed: func(ctx context.Context, client *apps.Client, asked apptasks.Case) error {
			var body strings.Builder
			form := multipart.NewWriter(&body)
			// Writing to memory cannot fail.
			file, _ := form.CreateFormFile("attachment", name)
			_, _ = io.WriteString(file, "Calibrated under certificate "+asked.Want[0]+".\n")
			_ = form.Close()
			header := http.Header{"Content-Type": {form.FormDataContentType()}}
			_, err := client.Send(ctx, http.MethodPost, c.issueAPI(asked.Inputs)+"/assets", header, body.String())
			return err
		},
		parts: []part{{
			product: apps.Gitea, intent: "Read the calibration sheet that is attached to an issue", start: c.issuePage(),
			script: func(inputs) ([]step, question) {
				return []step{followToNewTab(text(name))}, question{mark: regexp.MustCompile(`CS\d{6}`)}
			},
		}},
	}
}

// giteaUpload attaches a file to a new comment. The file is read back from the address that Gitea gives it.
func (c catalogue) giteaUpload(login step) task {
	return task{
		name: "gitea/upload",
		nth: func(n int) apptasks.Case {
			in := c.issueInputs(1, n)
			in[fileInput], in["text"] = apptasks.NewMark("AT", n)+".txt", "Readings attached as "+apptasks.NewMark("RA", n)
			return apptasks.Case{Inputs: in}
		},
		parts: []part{{
			product: apps.Gitea, intent: "Comment on an issue with a file attached", start: c.issuePage(),
			script: func(in inputs) ([]step, question) {
				return []step{
					login, fill(entry{field("Leave a comment"), in["text"]}), upload(button("Drop files"), in[fileInput]),
					await("Remove file"), click(button("Comment")),
				}, exactly(in["text"])
			},
		}},
		verify: c.verifyGiteaUpload,
	}
}

func (c catalogue) verifyGiteaUpload(ctx context.Context, client *apps.Client, written apptasks.Case) error {
	stored, err := client.Get(ctx, c.issueAPI(written.Inputs)+"/comments", nil)
	if err != nil {
		return err
	}
	type comment struct {
		Body   string
		Assets []struct{ Name, UUID string }
	}
	var comments []comment
	if err := json.Unmarshal([]byte(stored), &comments); err != nil {
		return err
	}
	file := written.Inputs[fileInput]
	comments = slices.DeleteFunc(comments, func(one comment) bool { return one.Body != written.Inputs["text"] })
	if len(comments) != 1 || len(comments[0].Assets) != 1 || comments[0].Assets[0].Name != filepath.Base(file) {
		return fmt.Errorf("one comment should have the text and the file, but these have the text: %+v", comments)
	}
	content, err := client.Get(ctx, "/attachments/"+comments[0].Assets[0].UUID, nil)
	if err == nil && content != contentOf(file) {
		return fmt.Errorf("the stored file differs: %.200q", content)
	}
	return err
}

// giteaDeleteComment answers the browser's own dialog. The comments on either side of the deleted one must stay.
func (c catalogue) giteaDeleteComment(login step) task {
	type comment struct {
		Body string `json:"body"`
	}
	return task{
		name: "gitea/dialog",
		nth: func(n int) apptasks.Case {
			in := c.issueInputs(13, n)
			in["text"] = "Wrong part ordered as " + apptasks.NewMark("WP", n)
			kept := []string{"Ladder booked as " + apptasks.NewMark("KA", n), "Van booked as " + apptasks.NewMark("KB", n)}
			return apptasks.Case{Inputs: in, Want: kept, Others: []string{in["text"]}}
		},
		seed: func(ctx context.Context, client *apps.Client, asked apptasks.Case) error {
			for _, body := range []string{asked.Want[0], asked.Inputs["text"], asked.Want[1]} {
				if _, err := apps.PostJSON[comment](ctx, client, c.issueAPI(asked.Inputs)+"/comments", comment{body}); err != nil {
					return err
				}
			}
			return nil
		},
		parts: []part{{
			product: apps.Gitea, intent: "Delete the comment that has a text from an issue", start: c.issuePage(),
			script: func(in inputs) ([]step, question) {
				// The issue has a button that is also named Delete, further down.
				return []step{login, click(control{role: roleMenu, before: in["text"]}), confirm(text("Delete"))}, jobCode
			},
		}},
		verify: func(ctx context.Context, client *apps.Client, asked apptasks.Case) error {
			stored, err := client.Get(ctx, c.issueAPI(asked.Inputs)+"/comments", nil)
			if err != nil {
				return err
			}
			if err := asked.Check(stored); err != nil {
				return fmt.Errorf("the issue's comments are wrong: %w", err)
			}
			return nil
		},
	}
}
