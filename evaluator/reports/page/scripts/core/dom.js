// Building elements. Strings only ever become text nodes, so nothing that a model wrote can turn into markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

/** `h("p.note.small", {title}, children...)`. The attributes may be left out. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function redraw(id, ...children) {
  byId(id).replaceChildren(...present(children));
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Lets a long name wrap between its parts. */
function breakable(name) {
  return name.split(/(?<=[\]|/_])/).map((part) => [part, h("wbr")]);
}

function definitions(entries) {
  const shown = entries.filter(([, value]) => present([value]).length);
  return h("dl", shown.map(([label, value]) => [h("dt", label), h("dd", value)]));
}

function notes(texts) {
  return texts.length > 0 && h("ul.notes", texts.map((text) => h("li", text)));
}
