package capture

import (
	"context"
	"errors"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/cookies"
)

// loginFields finds the fields of the login form that an element is in, or of the document's.
// A form is not a login form if it sets a new password, asks for a server to sign in to, or posts to another origin.
const loginFields = `(selector) => {
	const findAll = ` + findAll + `;
	const within = selector ? findAll(selector)[0] : document.body;
	if (!within) return null;
	const form = within.closest('form');
	const fields = findAll('input').filter((e) => !e.disabled && !e.readOnly && e.offsetWidth > 1 && (!form || e.form === form));
	const passwords = fields.filter((e) => e.type === 'password' && !/new-password|cc-|one-time-code/.test(e.autocomplete));
	const password = passwords.includes(within) ? within : passwords[0];
	if (password && fields.filter((e) => e.type === 'password' && e.form === password.form).length > 1) return {};
	const texts = (password ? fields.slice(0, fields.indexOf(password)).filter((e) => e.form === password.form) : fields)
		.filter((e) => ['text', 'email', 'tel'].includes(e.type));
	const username = texts.find((e) => /username/.test(e.autocomplete)) ?? texts.findLast((e) => password &&
		(password.form || /user|login|mail|account/i.test([e.name, e.id, e.type, e.placeholder].join(' '))));
	let box = password?.form ?? password?.parentElement;
	while (box && !password.form && username && !box.contains(username)) box = box.parentElement;
	const called = (e) => [e.name, e.id, e.placeholder, e.autocomplete, e.ariaLabel,
		e.type === 'search' || e.name === 'q' ? 'search' : '', e.labels?.[0]?.innerText].join(' ');
	const foreign = (e) => e === username ? /host|server|url|endpoint/i.test(e.name + ' ' + e.id) && !/user|login|mail/i.test(called(e))
		: e.matches('textarea, input:read-write') && e !== password &&
			!/captcha|otp|code|token|2fa|mfa|company|tenant|organi[sz]ation|workspace|database|search|query/i.test(called(e));
	const offered = (e) => e.offsetWidth > 1 && !e.disabled && e.checkVisibility({visibilityProperty: true}) &&
		e.getBoundingClientRect().right + scrollX > 0 && e.getBoundingClientRect().bottom + scrollY > 0;
	if (box && [...box.querySelectorAll('input, textarea')].some((e) => offered(e) && foreign(e))) return {};
	const sent = (password ?? username)?.form;
	const buttons = sent ? [...sent.getRootNode().querySelectorAll('[formaction]')].filter((e) => e.form === sent) : [];
	const actions = [sent?.getAttribute('action'), ...buttons.map((e) => e.getAttribute('formaction'))].filter(Boolean);
	const leaves = (to) => to.protocol !== 'javascript:' && to.origin !== origin;
	return actions.some((action) => leaves(new URL(action, document.baseURI))) ? {} : {username, password};
}`

const loginOrigin = `(selector) => {
	const fields = (` + loginFields + `)(selector);
	return fields && (fields.username || fields.password ? origin : '');
}`

// fillLogin checks the origin in the same turn as it fills, so no navigation can come between.
const fillLogin = `(selector, savedFor, login) => {
	const fields = (` + loginFields + `)(selector);
	if (origin !== savedFor || !fields) throw new Error('the page changed before the login was filled');
	const state = (globalThis.wayfare ??= {refs: new WeakMap(), elements: new Map(), secret: new WeakSet()});
	for (const [name, field] of Object.entries(fields)) {
		if (!field || !login[name]) continue;
		state.secret.add(field);
		field.focus();
		field.value = login[name];
		for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
	}
	return true;
}`

// inLoginForm is true of a field whose text is part of a login.
const inLoginForm = `() => this.matches('[type=password], [autocomplete*=username]') || !!this.form?.querySelector('[type=password]')`

func (p *performance) login(ctx context.Context) error {
	s, selector := p.session, p.step.Selector
	if s.options.Login == nil {
		return errors.New("this browser has no saved logins")
	}
	frames, selector := splitFrames(selector)
	var origin string
	err := s.poll(ctx, func() (bool, error) {
		found, err := s.evaluateIn(ctx, frames, rod.Eval(loginOrigin, selector))
		if err != nil || found == nil || found.Value.Nil() {
			return false, err
		}
		origin = found.Value.Str()
		return true, nil
	})
	if err != nil {
		return waitingFor("the login form", err)
	}
	if !isWeb(origin) {
		return errors.New("no login form is here that signs in to its own origin and asks for nothing else; " +
			"for one in a frame, name one of its fields")
	}
	username, password, err := s.options.Login(origin)
	if err != nil {
		return err
	}
	s.secrets = append(s.secrets, password)
	saved := map[string]string{"username": username, "password": password}
	filled, err := s.evaluateIn(ctx, frames, rod.Eval(fillLogin, selector, origin, saved))
	if err == nil && filled == nil {
		err = errors.New("the page changed before the login was filled")
	}
	return err
}

// dropClearances deletes the cookies that a bot defence gave to a person, since an automated browser must not reuse them.
func (s *Session) dropClearances(ctx context.Context) error {
	page, held, err := s.heldCookies(ctx)
	for _, c := range held {
		if cookies.IsClearance(c.Name) {
			deletion := proto.NetworkDeleteCookies{Name: c.Name, Domain: c.Domain, Path: c.Path, PartitionKey: c.PartitionKey}
			err = errors.Join(err, deletion.Call(page))
		}
	}
	return err
}

func (s *Session) heldCookies(ctx context.Context) (*rod.Page, []cookie, error) {
	var held struct{ Cookies []cookie }
	page, err := s.page(ctx)
	if err == nil {
		err = s.recorder.call("", proto.StorageGetCookies{}, &held)
	}
	return page, held.Cookies, err
}
