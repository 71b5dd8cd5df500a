// Building the page. Strings only ever become text nodes, so no name can become markup.

const COLOURS = [
  "#3b7dd8",
  "#f08c2e",
  "#2ba58b",
  "#a066d3",
  "#d6b11f",
  "#de6a9e",
  "#55bde0",
  "#8a94a3",
];

/** `el("td.number", {title}, "text", child)`. Children that are false or null are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { style, ...properties } = children.shift();
    Object.assign(node, properties);
    Object.assign(node.style, style);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** The same, but what has not changed is left alone, with its selected text and focus. */
function refill(node, ...children) {
  const fresh = fill(node.cloneNode(), ...children);
  if (node.isEqualNode(fresh)) return;
  const focused = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  node.replaceChildren(...fresh.childNodes);
  node.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/** Headings that start with ">" are aligned for numbers. */
function table(headings, rows) {
  const heading = (text) => (text[0] === ">" ? el("th.number", text.slice(1)) : el("th", text));
  return el("table", el("thead", el("tr", headings.map(heading))), el("tbody", rows));
}

const badge = (level, text = LEVELS[level]) => el(`span.badge.${level}`, text);
const named = (text) => el("bdi.name", { title: text }, text);
const swatch = (c) => el("span.swatch", { style: { background: COLOURS[c] } });
const empty = (text) => el("p.empty", text);
const toggle = (pressed, onclick, ...children) =>
  el("button", { ariaPressed: String(pressed), onclick }, children);

/** A row that opens something. Its first cell is a button, for the keyboard. */
const choice = (selected, onclick, first, ...cells) =>
  el(
    selected ? "tr.choice.selected" : "tr.choice",
    { onclick },
    el("td", el("button", first)),
    cells,
  );

const searchBox = (placeholder, oninput) =>
  el("input", { type: "search", placeholder, ariaLabel: placeholder, oninput });

/** A card that lists attributes, and can be searched. */
function attributeList(title, headings) {
  let items = [];
  let row;
  const body = el("div.scroll");
  const search = searchBox("Find an attribute", draw);
  function draw() {
    const wanted = search.value.toLowerCase();
    const found = items.filter((item) => item.name.toLowerCase().includes(wanted));
    refill(body, found.length ? table(headings, found.map(row)) : empty("No attribute matches."));
  }
  return {
    node: el("section.card.ranking", el("div.heading", el("h2", title), search), body),
    show(newItems, newRow) {
      [items, row] = [newItems, newRow];
      draw();
    },
  };
}
