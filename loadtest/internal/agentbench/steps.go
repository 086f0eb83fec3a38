package agentbench

import (
	"context"

	"github.com/wayfare-market/wayfare/dev/apps"
)

// A browser is a server's browser tools. Each method finds its controls in what the server has returned, and uses the
// fewest calls that the server allows.
type browser interface {
	signedIn() bool
	signIn(ctx context.Context, form loginForm) error
	click(ctx context.Context, on control) error
	doubleClick(ctx context.Context, on control) error
	// enter types into a field and presses Enter.
	enter(ctx context.Context, e entry) error
	fill(ctx context.Context, entries []entry) error
	upload(ctx context.Context, on control, path string) error
	// confirm clicks a control and accepts the browser's dialog that it opens.
	confirm(ctx context.Context, on control) error
	// followToNewTab clicks a link that opens a tab, and goes on in that tab.
	followToNewTab(ctx context.Context, on control) error
	// download clicks a control, and keeps the path of the file that comes.
	download(ctx context.Context, on control) error
	// await costs nothing if the server has already shown the words.
	await(ctx context.Context, words string) error
}

// An entry is a value for a field, or an option of a dropdown.
type entry struct {
	into  control
	value string
}

// A loginForm is a product's sign-in, with the account for it.
type loginForm struct {
	account apps.Data
	// username is the zero control if the product asks for none.
	username, password, submit control
	// door leads to the form from a page for guests, if the product has such pages.
	door control
}

// A step is one thing that a task does in a page.
type step func(context.Context, browser) error

func click(on control) step {
	return func(ctx context.Context, b browser) error { return b.click(ctx, on) }
}

func doubleClick(on control) step {
	return func(ctx context.Context, b browser) error { return b.doubleClick(ctx, on) }
}

func enter(into control, value string) step {
	return func(ctx context.Context, b browser) error { return b.enter(ctx, entry{into, value}) }
}

func fill(entries ...entry) step {
	return func(ctx context.Context, b browser) error { return b.fill(ctx, entries) }
}

func upload(on control, path string) step {
	return func(ctx context.Context, b browser) error { return b.upload(ctx, on, path) }
}

func confirm(on control) step {
	return func(ctx context.Context, b browser) error { return b.confirm(ctx, on) }
}

func followToNewTab(on control) step {
	return func(ctx context.Context, b browser) error { return b.followToNewTab(ctx, on) }
}

func download(on control) step {
	return func(ctx context.Context, b browser) error { return b.download(ctx, on) }
}

func await(words string) step {
	return func(ctx context.Context, b browser) error { return b.await(ctx, words) }
}

func signIn(form loginForm) step {
	return func(ctx context.Context, b browser) error {
		if b.signedIn() {
			return nil
		}
		if form.door != (control{}) {
			if err := b.click(ctx, form.door); err != nil {
				return err
			}
		}
		return b.signIn(ctx, form)
	}
}

func perform(ctx context.Context, b browser, steps []step) error {
	for _, do := range steps {
		if err := do(ctx, b); err != nil {
			return err
		}
	}
	return nil
}
