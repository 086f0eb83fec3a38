// Writes a document as lines of text, with a ref on each thing to act on or to name as the answer.
/** @type {(first: number, secretField: string, base: string) => PageView} */
((first, secretField, base) => {
	const maxText = 2 << 20, maxOptions = 50;
	const state = (globalThis.wayfare ??= {refs: new WeakMap(), elements: new Map(), secret: new WeakSet()});
	let next = first, size = 0, line = '';
	/** @type {Element} */
	let owner = document.body;
	/** @type {PageView} */
	const view = {lines: [], prose: '', controls: [], frames: [], values: {}, fields: [], emptyFields: 0};
	/** @type {(s: string | undefined) => string} */
	const tidy = (s) => String(s ?? '').replace(/\s+/g, ' ').trim();
	/** @type {(e: Element) => string} */
	const ref = (e) => {
		const name = state.refs.get(e) ?? 'e' + next++;
		if (!state.refs.has(e)) state.elements.set(name, new WeakRef(e));
		state.refs.set(e, name);
		return name;
	};
	// A field's text keeps its spaces and line ends, since a caller may write it back. It passes tidy as a number.
	/** @type {string[]} */
	const verbatim = [];
	const flush = () => {
		const text = tidy(line).replace(/ ?\|$/, '');
		const mark = /^H\d$/.test(owner?.tagName) ? '#'.repeat(Number(owner.tagName[1])) + ' ' : '';
		const start = !text || /^(\[e\d+ [^\]]*\] ?)+$/.test(text) ? '' : `${ref(owner)} ${mark}`;
		if (text) view.lines.push(start + text.replace(/\uFDD0(\d+)\uFDD0/g, (_, at) => verbatim[at] ?? ''));
		line = '';
	};

	// A link's address is written as it would be on the tab's page. A long one loses its query whole, since half
	// of a secret would not be masked.
	/** @type {(href: string | null) => string} */
	const address = (href) => {
		const maxAddress = 160, to = href === null ? null : URL.parse(href, document.baseURI), page = new URL(base || location.href);
		if (to?.protocol === 'mailto:' || to?.protocol === 'tel:') return to.protocol + to.pathname;
		if (!to?.protocol.startsWith('http')) return '';
		const folder = page.pathname.replace(/[^/]*$/, ''), below = to.pathname.slice(folder.length);
		let path = to.origin + to.pathname, query = to.search;
		if (to.origin === page.origin && !to.pathname.startsWith('//')) {
			path = folder !== '/' && to.pathname.startsWith(folder) && /^[^/:][^:]*$/.test(below) ? below : to.pathname;
			if (to.pathname === page.pathname && (query || !page.search)) path = '';
			if (!path && query === page.search) query = '';
		}
		return [path + query + to.hash, path + (query ? '?…' : '#…')].find((text) => text.length <= maxAddress) ?? '';
	};
	// A page that styles its own checkbox or file field often hides the real one, and shows only its label.
	/** @type {(e: Element) => PageElement | undefined} */
	const hiddenControlOf = (e) => {
		const control = /** @type {PageElement?} */ (e.matches('label') ? /** @type {HTMLLabelElement} */ (e).control : null);
		const isHidden = control?.matches('[type=checkbox], [type=radio], [type=file]') && !control.checkVisibility({visibilityProperty: true});
		return isHidden && !e.querySelector('a[href], button') ? control ?? undefined : undefined;
	};

	const roles = ('button link tab menuitem menuitemcheckbox menuitemradio option checkbox radio switch ' +
		'combobox textbox searchbox treeitem').split(' ');
	/** @type {(e: PageElement) => string} */
	const kindOf = (e) => {
		if (e.matches('input')) return e.matches('[type=submit], [type=button], [type=reset], [type=image]') ? 'button' : e.type;
		if (e.matches('select, textarea')) return e.localName;
		if (e.matches('button, summary')) return 'button';
		if (e.matches('a[href]')) return 'link';
		if (e.isContentEditable) return 'text';
		if (e.matches('label')) return hiddenControlOf(e)?.type ?? '';
		return e.role && roles.includes(e.role) && !e.querySelector('input, a[href], button') ? e.role : '';
	};
	/** @type {(e: PageElement, kind: string) => string} */
	const control = (e, kind) => {
		const field = e.isContentEditable || e.matches('input, select, textarea') && kind !== 'button';
		const labelled = e.ariaLabel || /** @type {HTMLElement | undefined} */ (e.ariaLabelledByElements?.[0])?.innerText;
		const name = tidy(field ? labelled || e.labels?.[0]?.innerText.split('\n')[0] || e.placeholder || e.title || e.name || e.id
			: e.innerText?.trim() || labelled || e.value || e.title || e.alt || e.querySelector('img')?.alt ||
				e.querySelector('svg > title')?.textContent || (e instanceof SVGElement ? e.textContent : ''));
		let text = `${ref(e)} ${kind} "${name}"`;
		const aside = !!e.closest('header, nav, footer, aside');
		if (field && !e.disabled) view.fields.push({ref: ref(e), kind, name: e.name ?? '', label: name, aside});
		// A page may turn a password field into a text field, to show it.
		if (e.matches(secretField)) state.secret.add(e);
		if (e.matches('select')) {
			const more = e.length > maxOptions ? ` | ${e.length - maxOptions} more` : '';
			const options = [...e.options].slice(0, maxOptions).map((o) => tidy(o.label)).join(' | ');
			const chosen = [...e.selectedOptions].map((o) => `"${tidy(o.label)}"`).join(', ') || '""';
			text += `${e.multiple ? ' multiple' : ''} = ${chosen} of ${options}${more}`;
		} else if (kind === 'file') {
			const names = [...(hiddenControlOf(e) ?? e).files ?? []].map((file) => `"${file.name}"`).join(', ');
			text += names ? ` = ${names}` : '';
		} else if (kind === 'link') {
			text = `${text} ${address(e.getAttribute('href'))}`.trimEnd();
		} else if (field && kind !== 'checkbox' && kind !== 'radio') {
			const value = e.value ?? e.innerText;
			if (value) view.values[ref(e)] = value;
			if (value) text += ` = \uFDD0${verbatim.push(state.secret.has(e) ? '[secret]' : `"${value}"`) - 1}\uFDD0`;
			else if (!aside) view.emptyFields++;
		}
		if (!field && e.href !== location.href) view.controls.push(name);
		if ((hiddenControlOf(e) ?? e).checked || [e.ariaChecked, e.ariaSelected, e.ariaPressed].includes('true')) text += ' checked';
		if (e.ariaExpanded === 'true') text += ' expanded';
		return ` [${text}${e.disabled || e.ariaDisabled === 'true' ? ' disabled' : ''}] `;
	};

	const groups = 'main, article, section, form, table, ul, ol, dl, dialog, nav, ' +
		'[role=main], [role=list], [role=table], [role=grid], [role=dialog]';
	/** @type {(e: PageElement) => Iterable<Node>} */
	const childrenOf = (e) => e.shadowRoot?.childNodes ?? (e.assignedNodes?.().length ? e.assignedNodes() : e.childNodes);
	// A menu that opens under the mouse need not look like a control. Its sign is hidden controls inside it or next to it.
	/** @type {(e: Element) => boolean} */
	const opensMenu = (e) => e.matches('[aria-haspopup], [onmouseover], [onmouseenter]') ||
		[...e.children, e.nextElementSibling].some((near) => near?.querySelector('a[href], button, [role=menuitem]') &&
			!near.checkVisibility({visibilityProperty: true}) && getComputedStyle(near).display !== 'contents');
	/** @type {(e: Element) => boolean} */
	const hasOwnText = (e) => [...e.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && tidy(child.nodeValue ?? ''));
	/** @type {(node: Node, inRow: boolean, inPointer: boolean) => void} */
	const walk = (node, inRow, inPointer) => {
		const e = /** @type {PageElement} */ (node);
		if (size > maxText) return;
		if (e.nodeType === Node.TEXT_NODE) {
			line += e.data;
			size += e.data.length;
			if (!e.parentElement?.closest('label, nav')) view.prose += e.data + ' ';
			return;
		}
		if (e.nodeType !== Node.ELEMENT_NODE) return;
		const style = getComputedStyle(e);
		if (style.display !== 'contents' && !e.checkVisibility({visibilityProperty: true})) return;
		if (e.matches('iframe, frame')) {
			flush();
			if (e.clientWidth > 20 && e.clientHeight > 20) {
				view.frames.push({line: view.lines.length, ref: ref(e)});
			}
			return;
		}
		const pointer = /^(pointer|move|grab)$/.test(style.cursor), kind = kindOf(e);
		if (kind) return void (line += control(e, kind));
		if (e.matches('img, br')) return void (line += e.alt ? ` (image: ${e.alt}) ` : ' ');
		const cell = e.matches('td, th'), outer = owner;
		const group = e.matches(groups) || e.childElementCount > 1 && e.matches('div[id]');
		const block = group || e.matches('tr') || !inRow && !cell && !/^(inline|contents)/.test(style.display);
		if (block) {
			flush();
			owner = e;
			if (group) view.lines.push(`${ref(e)} <${e.role || e.localName}>`);
		}
		if (e.getAttribute('draggable') === 'true' || /^(move|grab)$/.test(style.cursor) && !inPointer) line += ` [${ref(e)} draggable] `;
		else if (!inPointer && (pointer || !block && e.matches('[onclick], [ondblclick]'))) line += ` [${ref(e)} clickable] `;
		else if (!block && !inPointer && hasOwnText(e) && opensMenu(e)) line += ` [${ref(e)} menu] `;
		const children = e.matches('details:not([open])') ? e.querySelectorAll(':scope > summary') : childrenOf(e);
		for (const child of children) walk(child, cell || inRow && !block, pointer);
		if (cell) line += ' | ';
		else if (!block && !style.display.startsWith('inline')) line += ' ';
		if (block) {
			flush();
			owner = outer;
		}
	};
	if (owner) walk(owner, false, false);
	flush();
	if (size > maxText) view.lines.push('(the rest of the page is too long to show)');
	const status = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'))[0]?.responseStatus;
	/** @type {(selector: string) => boolean} */
	const shown = (selector) => [...document.querySelectorAll(selector)].some((e) => e.checkVisibility({visibilityProperty: true}));
	const password = shown('input[type=password]'), markup = password ? document.documentElement.outerHTML : '';
	return {
		...view, next, status, url: location.href, title: document.title, document: performance.timeOrigin,
		password, markup: markup.length > maxText ? '' : markup,
		captcha: shown('[class*=captcha]:not(.grecaptcha-badge, .grecaptcha-badge *), [id*=captcha], .cf-turnstile'),
	};
})
