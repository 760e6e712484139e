// Builds elements. A string becomes a text node or an attribute's value, and never markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, children) {
  const hasAttributes = children[0]?.constructor === Object;
  for (const [name, value] of Object.entries(hasAttributes ? children.shift() : {})) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/**
 * @param {string} name A tag and its classes, as in "p.faint.small".
 * @param {...(Object | Child)} children After the attributes and listeners, if there are any.
 * @returns {HTMLElement}
 */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = build(document.createElement(tag), children);
  if (classes.length > 0) element.classList.add(...classes);
  return element;
}

/** @type {(tag: string, ...children: (Object | Child)[]) => SVGElement} */
export function svg(tag, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), children);
}

/** @type {<T extends Element>(element: T, ...children: Child[]) => T} */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}
