// Types for the scripts that run in a page.

/** Any element. A script reads a control's property only where it has one, or where undefined will do. */
type PageElement = HTMLElement
	& Pick<HTMLInputElement, 'type' | 'value' | 'name' | 'labels' | 'placeholder' | 'alt' | 'checked' | 'disabled' | 'files'>
	& Pick<HTMLSelectElement, 'length' | 'options' | 'selectedOptions' | 'multiple'>
	& Pick<HTMLAnchorElement, 'href'>
	& Pick<Text, 'data'>
	& Partial<Pick<HTMLSlotElement, 'assignedNodes'>>;

type Find = {selector: string, text: string};
type SelectorOf = (element: PageElement, purpose: string, values: string[]) => Find & {label: string, href: string, download: boolean};

type PageView = {
	lines: string[], prose: string, controls: string[], frames: {line: number, ref: string}[],
	values: Record<string, string>, emptyFields: number,
	fields: {ref: string, kind: string, name: string, label: string, aside: boolean}[],
};

type Point = {x: number, y: number};
type Sighting = Point & {found: boolean, cover: string};
type Pointer = {
	aim: (element: PageElement, block: ScrollLogicalPosition | '') => Sighting,
	through: (owner: HTMLElement, inner: Point) => Sighting,
	hovered: (element: PageElement) => boolean,
};

type Box = {left: number, top: number, right: number, bottom: number};
type DrawnText = {text: string, boxes: Box[], secret: boolean};

/** What the scripts keep between calls, in their own world. */
declare var wayfare: {refs: WeakMap<Element, string>, elements: Map<string, WeakRef<Element>>, secret: WeakSet<Element>} | undefined;
