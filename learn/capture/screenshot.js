// Lists the texts that a frame's viewport shows, each with the boxes that it is drawn in.
// The text of one block is listed whole, since a secret may run across several of its elements.
/** @type {(secretField: string) => DrawnText[]} */
((secretField) => {
	/** @type {Map<Element, DrawnText>} */
	const blocks = new Map();
	/** @type {DrawnText[]} */
	const others = [];
	/** @type {(rects: Iterable<DOMRect>) => Box[]} */
	const inView = (rects) => [...rects].filter((r) => r.width && r.right > 0 && r.bottom > 0 && r.left < innerWidth && r.top < innerHeight)
		.map(({left, top, right, bottom}) => ({left, top, right, bottom}));
	/** @type {(node: Node, block: Element) => void} */
	const walk = (node, block) => {
		const e = /** @type {PageElement} */ (node);
		if (e.nodeType === Node.TEXT_NODE) {
			const range = new Range(), drawn = blocks.get(block) ?? {text: '', boxes: [], secret: false};
			range.selectNodeContents(e);
			drawn.text += e.data;
			drawn.boxes.push(...inView(range.getClientRects()));
			blocks.set(block, drawn);
		}
		if (e.nodeType !== Node.ELEMENT_NODE) return;
		const style = getComputedStyle(e);
		if (style.display === 'none') return;
		const boxes = inView(e.getClientRects());
		if (boxes.length) {
			const isField = e.matches('input, textarea, select');
			const options = e.matches('select') ? [...e.options].map((o) => o.label) : [];
			const added = ['::before', '::after'].map((part) => getComputedStyle(e, part).content).filter((text) => text.includes('"'));
			const text = [isField && e.value, e.placeholder, e.alt, ...options, ...added].filter(Boolean).join('\n');
			const secret = isField && !!e.value && (e.matches(secretField) || !!globalThis.wayfare?.secret.has(e));
			if (text) others.push({text, boxes, secret});
		}
		const children = e.shadowRoot?.childNodes ?? (e.assignedNodes?.().length ? e.assignedNodes() : e.childNodes);
		for (const child of children) walk(child, /^(inline|contents)/.test(style.display) ? block : e);
	};
	walk(document.documentElement, document.documentElement);
	return [...blocks.values(), ...others].filter(({boxes}) => boxes.length);
})
