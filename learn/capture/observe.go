package capture

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/trace"
)

const (
	// world is the isolated script context of the observer, which the page can neither see nor call.
	world   = "wayfare"
	binding = "wayfareReport"

	maxTypedFields = 100
	// Text beyond these limits is not known to have been typed. It then has no known origin, and is not shared either.
	maxTypedValues = 2000
	maxTypedBytes  = 4 << 10

	// secretField finds the fields whose text is never a task's input.
	secretField = `input[type=password], [autocomplete*=password], [autocomplete*=cc-], [autocomplete*=one-time-code]`
)

// observer reports what is typed or chosen. Text in a login or payment form is reported without its field's name,
// so it never becomes an input. It is reported only so that learning can keep it out of a skill.
// For a person it also reports the page's text as it changes, since that cannot
// be read once the window is closed.
const observer = `(reportsText) => {
	const report = (message) => wayfareReport(JSON.stringify(message));
	const secret = '` + secretField + `, [autocomplete*=username]';
	const secretOnce = new WeakSet();
	addEventListener('input', (event) => {
		const field = event.composedPath()[0];
		if (field.isContentEditable) report({value: field.innerText.trim(), typed: true});
		if (!field.matches('input, textarea, select') || field.matches('[type=checkbox], [type=file]')) return;
		if (field.matches(secret) || (field.form ?? field.getRootNode()).querySelector(secret)) secretOnce.add(field);
		const name = secretOnce.has(field) ? '' : field.name || field.id || field.ariaLabel || field.placeholder || 'text';
		const typed = !field.matches('select, [type=radio], [type=range]');
		const label = (field.labels?.[0]?.textContent.trim() || field.ariaLabel || field.placeholder || '').slice(0, 200);
		const search = !!field.closest('[type=search], [role=search], [role=searchbox], search');
		const buttons = field.form?.querySelectorAll('button:not([type=button], [type=reset]), input[type=submit]') ?? [];
		const button = buttons.length === 1 ? (buttons[0].innerText || buttons[0].value).slice(0, 200) : '';
		const password = field.matches('[type=password], [autocomplete*=password]');
		report({field: name, value: field.value, typed, password, label, button, search});
	}, true);
	addEventListener('click', (event) => {
		const control = event.composedPath().find((e) => e.matches?.('` + clickable + `'));
		if (control) report({click: (function () { return (` + describeControl + `)(); }).call(control), at: Date.now()});
	}, true);
	addEventListener('change', (event) => {
		const field = event.composedPath()[0];
		if (!field.matches?.('select, [type=radio], [type=checkbox]') || secretOnce.has(field)) return;
		const label = (field.selectedOptions?.[0] ?? field.labels?.[0])?.textContent.trim() || field.value;
		report({click: {label: label.slice(0, 200), value: field.value.slice(0, 200), link: true}, at: Date.now()});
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
	typed  map[string]string
	text   string
	clicks []trace.Click
	// allTyped also holds what was typed and then replaced, and what went into secret fields.
	allTyped []trace.Typed
}

// noteTyped keeps one entry for a text that is typed key by key.
func (o *observed) noteTyped(typed trace.Typed) {
	last := len(o.allTyped) - 1
	switch {
	case typed.Value == "" || len(typed.Value) > maxTypedBytes || slices.Contains(o.allTyped, typed):
	case last >= 0 && o.allTyped[last].Password == typed.Password && differsByOneKey(o.allTyped[last].Value, typed.Value):
		o.allTyped[last] = typed
	case len(o.allTyped) < maxTypedValues:
		o.allTyped = append(o.allTyped, typed)
	}
}

func differsByOneKey(before, after string) bool {
	added, extends := strings.CutPrefix(after, before)
	return extends && utf8.RuneCountInString(added) == 1
}

func watchPage(reportsText bool) []proto.Request {
	return []proto.Request{
		proto.RuntimeEnable{},
		proto.RuntimeAddBinding{Name: binding, ExecutionContextName: world},
		proto.PageAddScriptToEvaluateOnNewDocument{
			Source: fmt.Sprintf("(%s)(%t)", observer, reportsText), WorldName: world, RunImmediately: true,
		},
	}
}

var notInName = lazyregexp.New(`[^a-z0-9]+`)

// inputName makes a name for an input out of a field's name or label.
func inputName(field string) string {
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(field), "_"), "_")
	if name == "" || name[0] <= '9' {
		return "text" + name
	}
	return name
}

func (r *recorder) pageReported(_ string, e struct{ Name, Payload string }) {
	var report struct {
		Field, Value, Label, Button string
		Typed, Password, Search     bool
		Text                        *string
		Click                       *shownControl
		At                          int64
	}
	if e.Name != binding || len(e.Payload) > maxBodyBytes || json.Unmarshal([]byte(e.Payload), &report) != nil {
		return
	}
	if report.Typed {
		r.seen.noteTyped(trace.Typed{
			Value: report.Value, Password: report.Password, Label: report.Label, Button: report.Button, Search: report.Search,
		})
	}
	switch name := inputName(report.Field); {
	case report.Click != nil:
		r.seen.noteClick(*report.Click, report.At)
	case report.Text != nil:
		r.seen.text = *report.Text
	case report.Field == "":
	case report.Value == "":
		delete(r.seen.typed, name)
	case len(r.seen.typed) < maxTypedFields || r.seen.typed[name] != "":
		r.seen.typed[name] = report.Value
	}
}
