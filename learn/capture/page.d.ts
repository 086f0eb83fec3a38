// Types for the scripts that run in a page.

/** Any element. A script reads a control's property only where it has one, or where undefined will do. */
type PageElement = HTMLElement
	& Pick<HTMLInputElement, 'type' | 'value' | 'name' | 'labels' | 'placeholder' | 'alt' | 'checked' | 'disabled'>
	& Pick<HTMLSelectElement, 'length' | 'options' | 'selectedOptions'>
	& Pick<HTMLAnchorElement, 'href'>
	& Pick<Text, 'data'>
	& Partial<Pick<HTMLSlotElement, 'assignedNodes'>>;

type Find = {selector: string, text: string};
type SelectorOf = (element: PageElement, purpose: string, values: string[]) => Find & {label: string, href: string};

type PageView = {
	lines: string[], prose: string, controls: string[], frames: {line: number, selector: string}[],
	values: Record<string, string>, emptyFields: number,
	fields: {ref: string, kind: string, name: string, label: string, aside: boolean}[],
};

/** What the scripts keep between calls, in their own world. */
declare var wayfare: {refs: WeakMap<Element, string>, elements: Map<string, WeakRef<Element>>, secret: WeakSet<Element>} | undefined;
