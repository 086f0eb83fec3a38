package capture

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

const (
	// world is the isolated script context of the observer, which the page can neither see nor call.
	world   = "wayfare"
	binding = "wayfareReport"

	maxTypedFields = 100

	// secretField finds the fields whose text is never a task's input.
	secretField = `input[type=password], [autocomplete*=password], [autocomplete*=cc-], [autocomplete*=one-time-code]`
)

// observer reports what is typed or chosen, except into a login or payment form.
// For a person it also reports the page's text as it changes, since that cannot
// be read once the window is closed.
const observer = `(reportsText) => {
	const report = (message) => wayfareReport(JSON.stringify(message));
	const secret = '` + secretField + `, [autocomplete*=username]';
	const secretOnce = new WeakSet();
	addEventListener('input', (event) => {
		const field = event.composedPath()[0];
		if (!field.matches('input, textarea, select') || field.matches('[type=checkbox], [type=file]')) return;
		if (field.matches(secret) || (field.form ?? field.getRootNode()).querySelector(secret)) secretOnce.add(field);
		if (secretOnce.has(field)) return;
		report({field: field.name || field.id || field.ariaLabel || field.placeholder || 'text', value: field.value});
	}, true);
	if (!reportsText || window !== top) return;
	let timer;
	const show = () => {
		timer = undefined;
		if (document.visibilityState === 'visible' && location.protocol.startsWith('http')) report({text: (` + pageText + `)()});
	};
	const soon = () => { timer ??= setTimeout(show, 200); };
	new MutationObserver(soon).observe(document, {subtree: true, childList: true, characterData: true});
	for (const type of ['selectionchange', 'visibilitychange']) document.addEventListener(type, soon);
	addEventListener('DOMContentLoaded', show);
}`

// pageText is the answer when no selector names one: the selected text, else the main content, else all.
const pageText = `() => {
	const selection = getSelection();
	if (selection && !selection.isCollapsed) return selection.toString();
	return (document.querySelector('main, [role=main]') ?? document.body)?.innerText ?? '';
}`

// observed is what the observer has reported.
type observed struct {
	typed map[string]string
	text  string
}

func watchPage(reportsText bool) []proto.Request {
	return []proto.Request{
		proto.RuntimeEnable{},
		proto.RuntimeAddBinding{Name: binding, ExecutionContextName: world},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: fmt.Sprintf("(%s)(%t)", observer, reportsText), WorldName: world, RunImmediately: true},
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// inputName makes a name for an input out of a field's name or label.
func inputName(field string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(field), "_"), "_")
	if name == "" || name[0] <= '9' {
		return "text" + name
	}
	return name
}

func (r *recorder) pageReported(_ string, e struct{ Name, Payload string }) {
	var report struct {
		Field, Value string
		Text         *string
	}
	if e.Name != binding || len(e.Payload) > maxBodyBytes || json.Unmarshal([]byte(e.Payload), &report) != nil {
		return
	}
	switch name := inputName(report.Field); {
	case report.Text != nil:
		r.seen.text = *report.Text
	case report.Value == "":
		delete(r.seen.typed, name)
	case len(r.seen.typed) < maxTypedFields || r.seen.typed[name] != "":
		r.seen.typed[name] = report.Value
	}
}
