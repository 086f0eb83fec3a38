// Finds the point at which the mouse reaches an element, and says what covers it if none does.
// A point is in the coordinates of the viewport of the element's own frame.
/** @type {Pointer} */
(((() => {
	/** @type {(x: number, y: number) => Element | null} */
	const topmost = (x, y) => {
		let hit = document.elementFromPoint(x, y);
		for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
		return hit;
	};
	/** @type {(e: Element | null) => Element[]} */
	const lineage = (e) => e ? [e, ...lineage(e.assignedSlot ?? e.parentElement ?? /** @type {ShadowRoot} */ (e.parentNode)?.host ?? null)] : [];
	/** @type {(element: PageElement, hit: Element | null) => boolean} */
	const reaches = (element, hit) => {
		const outer = lineage(element).slice(1);
		// Text that is slotted into a component is reported as the component's host.
		const standsFor = !!hit && outer.includes(hit) && (!!hit.shadowRoot || hit.matches('a, button, label, [role=button]'));
		return standsFor || lineage(hit).some((e) => e === element || /** @type {HTMLLabelElement} */ (e).control === element);
	};
	/** @type {(hit: Element | null) => string} */
	const describe = (hit) => {
		if (!hit) return '';
		const cover = /** @type {HTMLElement} */ (lineage(hit).find((e) => /fixed|sticky/.test(getComputedStyle(e).position)) ?? hit);
		const ref = lineage(hit).map((e) => globalThis.wayfare?.refs.get(e)).find(Boolean);
		// A long text is left out and not cut, since half of a secret would not be masked.
		const text = cover.innerText?.trim().split('\n')[0] ?? '';
		const name = cover.id ? '#' + cover.id : cover.classList[0] ? '.' + cover.classList[0] : '';
		return [`<${cover.localName}${name.length <= 60 ? name : ''}>`, text && text.length <= 120 ? `"${text}"` : '',
			ref && lineage(hit).some((e) => e !== document.body && globalThis.wayfare?.refs.get(e) === ref) ? `(${ref})` : '']
			.filter(Boolean).join(' ');
	};
	/** @type {(e: Element) => Point[]} */
	const pointsOf = (e) => [...e.getClientRects()].slice(0, 4).flatMap((r) => {
		const left = Math.max(r.left, 0), top = Math.max(r.top, 0);
		const width = Math.min(r.right, innerWidth) - left, height = Math.min(r.bottom, innerHeight) - top;
		const spots = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]];
		return width > 0 && height > 0 ? spots.map(([x, y]) => ({x: left + width * x, y: top + height * y})) : [];
	});
	// A line's ref is that of its block, whose middle may lie far from the one small thing in it.
	/** @type {(e: Element) => Element} */
	const filling = (e) => {
		const [only, other] = [...e.childNodes].filter((n) => n.nodeType === Node.ELEMENT_NODE || n.nodeType === Node.TEXT_NODE && n.textContent?.trim());
		const isPlain = only instanceof HTMLElement && !only.matches('a, button, input, select, textarea, label, summary, iframe, [role]');
		return isPlain && !other && getComputedStyle(only).display === 'inline' ? filling(only) : e;
	};
	return {
		aim: (element, block) => {
			let cover = '';
			// A styled checkbox is often out of sight, and is worked by its label.
			for (const e of [element, ...element.labels ?? []]) {
				if (block) e.scrollIntoView({block, inline: 'center', behavior: 'instant'});
				const points = [...new Set([filling(e), e])].flatMap(pointsOf), point = points.find(({x, y}) => reaches(element, topmost(x, y)));
				if (point) return {...point, found: true, cover: ''};
				cover ||= points.length ? describe(topmost(points[0].x, points[0].y)) : '';
			}
			return {x: 0, y: 0, found: false, cover};
		},
		through: (owner, inner) => {
			const box = owner.getBoundingClientRect(), style = getComputedStyle(owner);
			const x = box.left + (owner.clientLeft + parseFloat(style.paddingLeft) + inner.x) * box.width / owner.offsetWidth;
			const y = box.top + (owner.clientTop + parseFloat(style.paddingTop) + inner.y) * box.height / owner.offsetHeight;
			const hit = topmost(x, y);
			return {x, y, found: hit === owner, cover: hit === owner ? '' : describe(hit)};
		},
		hovered: (element) => [element, ...element.labels ?? [], element.parentElement].some((e) => e?.matches(':hover')),
	};
}))())
