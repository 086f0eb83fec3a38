// Returns a selector, with the text that it needs, that finds the element again on a later visit.
// What the site calls the element comes before where it stands, which is the first thing to change.
(findAll) => (element, purpose, values) => {
	const tidy = (s) => String(s ?? '').replace(/\s+/g, ' ').trim();
	const lasting = (name) => name && !/\d{2}|^(css|sc|jsx)-|[:«_]r|^(active|selected|focus|hover|open)/.test(name);
	const quoted = (s) => `"${s.replace(/["\\>\n]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"`;
	const names = (e) => [
		...lasting(e.getAttribute('id')) ? ['#' + CSS.escape(e.getAttribute('id'))] : [],
		...['data-testid', 'name', 'aria-label', 'placeholder', 'title'].filter((a) => e.getAttribute(a)).map((a) =>
			`${CSS.escape(e.localName)}[${a}=${quoted(e.getAttribute(a))}]` + (e.matches('[type=radio][value], [type=checkbox][value]') ? `[value=${quoted(e.value)}]` : '')),
	];
	const tag = (e) => CSS.escape(e.localName);
	const kind = (e) => tag(e) + [...e.classList].filter(lasting).slice(0, 2).map((c) => '.' + CSS.escape(c)).join('');
	const place = (e) => `${tag(e)}:nth-of-type(${[...e.parentNode.children].filter((s) => s.localName === e.localName).indexOf(e) + 1})`;
	const path = (e, part) => {
		const parent = e.parentElement;
		if (!parent || e === document.body) return tag(e);
		return `${names(parent).find((name) => findAll(name).length === 1) ?? path(parent, part)} > ${part(e)}`;
	};

	const label = tidy(element.innerText || (element.matches('[type=submit], [type=button]') ? element.value : ''));
	const input = values.find((value) => label.toLowerCase().includes(value.toLowerCase()));
	const bare = (selectors) => selectors.map((selector) => ({selector, text: ''}));
	const showing = (text) => text ? [kind(element), path(element, kind)].map((selector) => ({selector, text})) : [];
	const named = bare(names(element)), alike = bare([kind(element), path(element, kind)]);
	const tries = {
		// An element that was chosen for showing an input must be chosen for that again.
		click: [...showing(input), ...input ? showing(label) : [], ...named, ...showing(label.length <= 80 && label), ...alike],
		answer: [...named.filter(({selector}) => !values.some((value) => selector.includes(value))), ...alike, ...showing(input)],
	}[purpose] ?? [...named, ...alike];
	const placed = path(element, place);
	const only = ({selector, text}) => ((found) => found.length === 1 && found[0] === element)(findAll(selector, text));
	const found = [...tries, ...bare([placed])].find(only) ?? {selector: `${placed}:nth-match(${findAll(placed).indexOf(element) + 1})`, text: ''};
	return {...found, label, href: element.closest('a[href]')?.href ?? ''};
}
