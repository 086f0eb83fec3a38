// Returns a selector, with the text that it needs, that finds the element again when the page is loaded anew.
// It prefers the element's id, name or label to its position, since a redesign changes positions first.
/** @type {(findAll: (selector: string, text?: string) => Element[]) => SelectorOf} */
((findAll) => (element, purpose, values) => {
	/** @type {(s: string | undefined) => string} */
	const tidy = (s) => String(s ?? '').replace(/\s+/g, ' ').trim();
	/** @type {(name: string | null) => boolean} */
	const lasting = (name) => !!name && !/\d{2}|^(css|sc|jsx)-|[:«_]r|^(active|selected|focus|hover|open)/.test(name);
	/** @type {(s: string) => string} */
	const quoted = (s) => `"${s.replace(/["\\>\n]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"`;
	/** @type {(e: Element) => string[]} */
	const names = (e) => [
		...lasting(e.getAttribute('id')) ? ['#' + CSS.escape(e.getAttribute('id') ?? '')] : [],
		...['data-testid', 'name', 'aria-label', 'placeholder', 'title'].filter((a) => e.getAttribute(a)).map((a) =>
			`${CSS.escape(e.localName)}[${a}=${quoted(e.getAttribute(a) ?? '')}]` +
			(e.matches('[type=radio][value], [type=checkbox][value]') ? `[value=${quoted(e.getAttribute('value') ?? '')}]` : '')),
	];
	/** @type {(e: Element) => string} */
	const tag = (e) => CSS.escape(e.localName);
	/** @type {(e: Element) => string} */
	const kind = (e) => tag(e) + [...e.classList].filter(lasting).slice(0, 2).map((c) => '.' + CSS.escape(c)).join('');
	/** @type {(e: Element) => string} */
	const place = (e) =>
		`${tag(e)}:nth-of-type(${[...e.parentNode?.children ?? []].filter((s) => s.localName === e.localName).indexOf(e) + 1})`;
	/** @type {(e: Element, part: (e: Element) => string) => string} */
	const path = (e, part) => {
		const parent = e.parentElement;
		if (!parent || e === document.body) return tag(e);
		return `${names(parent).find((name) => findAll(name).length === 1) ?? path(parent, part)} > ${part(e)}`;
	};

	const label = tidy(element.innerText || (element.matches('[type=submit], [type=button]') ? element.value : ''));
	const input = values.find((value) => label.toLowerCase().includes(value.toLowerCase()));
	/** @type {(selectors: string[]) => Find[]} */
	const bare = (selectors) => selectors.map((selector) => ({selector, text: ''}));
	/** @type {(text: string | undefined | false) => Find[]} */
	const showing = (text) => text ? [kind(element), path(element, kind)].map((selector) => ({selector, text})) : [];
	const named = bare(names(element)), alike = bare([kind(element), path(element, kind)]);
	const tries = {
		// If the element was chosen because it shows an input's value, a later run must find it by that run's value.
		click: [...showing(input), ...input ? showing(label) : [], ...named, ...showing(label.length <= 80 && label), ...alike],
		answer: [...named.filter(({selector}) => !values.some((value) => selector.includes(value))), ...alike, ...showing(input)],
	}[purpose] ?? [...named, ...alike];
	const placed = path(element, place);
	/** @type {(find: Find) => boolean} */
	const only = ({selector, text}) => ((found) => found.length === 1 && found[0] === element)(findAll(selector, text));
	const found = [...tries, ...bare([placed])].find(only) ??
		{selector: `${placed}:nth-match(${findAll(placed).indexOf(element) + 1})`, text: ''};
	const link = /** @type {HTMLAnchorElement?} */ (element.closest('a[href]'));
	return {...found, label, href: typeof link?.href === 'string' ? link.href : '', download: !!link?.hasAttribute('download')};
})
