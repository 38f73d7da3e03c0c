// Better names than the markup gives: without the words of icons, and for what has no name at all.

const MAX_BORROWED = 40;
const TICKS = /^(checkbox|radio|switch)$/;
// What a template leaves when its variable was not filled in.
const LEFTOVER = /^(\$\{?[a-z_]\w*\}?|\{\{.*\}\}|undefined( [a-z]+)?|\[object \w+\])$/i;
const GENERATED = /^(?=\S*\d)\S{20,}$|^undefined\b.*/;
const SHORTCUT = / \((Ctrl|Alt|Shift|Accel)\+[^()]+\)$/;
const CARET = /^(caret|chevron|arrow)?[-_ ]?(drop[-_ ])?down$/;
// What is left of "codicon" and the like when a set's own class is taken for an icon's.
const ICON_SET = /^(cod|ant|oct|glyph)$/;
const ICON_FONT = /^"?(material (icons|symbols)|google symbols)/i;
const INNER_CONTROLS = "button, [role=button], [role=checkbox]";
const EDGES = {
  ...{ n: "top edge", s: "bottom edge", w: "left edge", e: "right edge" },
  ...{ nw: "top left", ne: "top right", sw: "bottom left", se: "bottom right" },
  ...{ ns: "height", row: "height", ew: "width", col: "width" },
};

/** An icon whose words are not drawn: a font's ligature, or a picture that says it is an icon. */
function isIcon(el) {
  if (!el.hasAttributes()) return false;
  if (isRawIcon(el) || /\bicon$/i.test(attr(el, "aria-label") || attr(el, "alt"))) return true;
  if (el.localName === "svg") return /\bicon$/i.test(el.textContent.trim());
  return (
    !el.firstElementChild &&
    /^\s*\w+\s*$/.test(el.textContent) &&
    ICON_FONT.test(styleOf(el).fontFamily)
  );
}

const iconInSet = (el) => spaced(/icon-([\w-]+)/.exec(attr(el, "class"))?.[1] ?? "");

/** The words of an element, less those of its icons and of the icon buttons in it. */
function ownWords(el, skip = () => false) {
  const isIconButton = (at) => at.matches(INNER_CONTROLS) && !hasWords(at.textContent);
  return wordsIn(el, (at) => isAside(at) || isIcon(at) || isIconButton(at) || skip(at));
}

/** The name again, if icons had a say in it. */
function withoutIcons({ subject, role, name }) {
  if (givenName(subject)) return name;
  const labels = labelsOf(subject);
  if (!labels.length && (NOT_NAMED_BY_CONTENT.has(role) || subject.matches(FIELDS))) return name;
  const sources = labels.length ? labels : [subject];
  if (!sources.some((source) => source.firstElementChild)) return name;
  const own = tidy(sources.map((source) => ownWords(source, (at) => at === subject)).join(" "));
  if (hasWords(own)) return own.length < name.length ? own : name;
  const icons = [...subject.querySelectorAll("[aria-label], i, span")].slice(0, 8).filter(isIcon);
  const words = icons.map((icon) => attr(icon, "aria-label") || icon.textContent.trim());
  const telling = words.filter((word) => !CARET.test(word));
  return telling.length
    ? attr(subject, "title") || tidy(telling.join(" ").replaceAll("_", " "))
    : name;
}

/** The first words in the nearest container that has any: the title of a row or a card. */
const firstWordsIn = cached((top) => {
  const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT);
  for (let node, budget = 60; budget-- && (node = texts.nextNode());) {
    const holder = node.parentElement;
    if (!hasWords(node.data) || WORDLESS.has(holder.localName) || isIcon(holder)) continue;
    if (holder.checkVisibility() && isLegible(holder)) return node;
  }
  return null;
});

function titleNear(el) {
  for (let at = el, depth = 0; at && depth < 9; at = parentOf(at), depth++) {
    const node = firstWordsIn(at);
    if (node) {
      const follows = el.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
      return { words: shorten(tidy(node.data), MAX_BORROWED), follows: Boolean(follows) };
    }
  }
  return { words: "", follows: false };
}

/** An address such as /users/ann/files/notes reads "notes in ann". */
function addressName(link) {
  const steps = (URL.parse(attr(link, "href"), link.baseURI)?.pathname ?? "")
    .split("/")
    .filter(Boolean);
  const things = steps.filter((step, i) => i === steps.length - 1 || !/^[a-z]+s$/.test(step));
  const readable = (step) => new URLSearchParams(`s=${step.replaceAll("+", "%2B")}`).get("s");
  return things.slice(-2).reverse().map(readable).join(" in ");
}

function tickName(item, role) {
  const { words, follows } = titleNear(item.el);
  const inHeading = cellOf(item.el)?.matches("thead *, [role=columnheader]");
  if (inHeading && role === "checkbox") return headingWords(cellOf(item.el)) || "Select all";
  const hint = spaced(firstAttribute(item.el, TEST_ATTRIBUTES));
  if (role === "switch") return hint ? `${hint} ${words}` : words && `Toggle ${words}`;
  return words && (follows ? `Select ${words}` : words);
}

function separatorName({ el }) {
  const cell = cellOf(el);
  if (cell && headingWords(cell)) return `Resize ${shorten(headingWords(cell), MAX_BORROWED)}`;
  return `Resize ${EDGES[styleOf(el).cursor.replace("-resize", "")] ?? "pane"}`;
}

/** The last thing in the box of a list is the arrow that opens it. */
function isListArrow(el) {
  const box = el.parentElement?.parentElement;
  const inputs = box && !el.nextElementSibling ? box.querySelectorAll("input") : [];
  return inputs.length === 1 && ariaRole(inputs[0]) === "combobox" && heightOf(rectOf(box)) < 60;
}

/** A name for what has none, from what is drawn in it or around it. */
function borrowedName(item, role, { before, after, column }) {
  const { el, subject, value } = item;
  if (role === "separator") return separatorName(item);
  const forLabel = subject.id && labelsByTarget(subject.getRootNode()).get(subject.id)?.[0];
  if (forLabel && ownWords(forLabel)) return ownWords(forLabel);
  const isField = subject.matches(FIELDS) || /box$|radio|switch|slider|spinbutton/.test(role);
  const labelled = role === "combobox" && /^([^:]{2,30}): /.exec(value ?? "")?.[1];
  const label = labelled || (isField && (column || nearbyLabel(item, before, after)));
  if (label && hasWords(label)) return label;
  if (TICKS.test(role)) return tickName(item, role);
  const hint = isField ? codeName(subject) : iconName(subject);
  if (hint && role !== "region" && role !== "dropzone") return hint;
  const firstHolder = after && holds(el, after.el ?? after.holder) && (after.el ?? after.holder);
  if (role === "region" && (gridOf(el) || (firstHolder && gridOf(firstHolder)))) return "Table";
  const first = firstHolder && tidy(after.text ?? after.name ?? "");
  if (first) return `Area with ${shorten(first, MAX_BORROWED)}`;
  if (isListArrow(el)) return "Open list";
  // The words inside a list's own wrapper are its choices, not its name.
  const outside = role === "combobox" && closest(el, (at) => !/select/i.test(attr(at, "class")));
  const { words, follows } = titleNear(outside || el);
  if (!words || isField) return words;
  if (el.contains(firstWordsIn(el))) return `Area with ${words}`;
  return `${follows ? "Before" : "After"} ${words}`;
}

const labelsByTarget = cached((root) =>
  Map.groupBy(root.querySelectorAll("label[for]"), (label) => label.htmlFor),
);

/** A tree's tick boxes often share one hidden name. The words beside each tell them apart. */
function wordsBesideTick(item, after) {
  if (!givenName(item.subject) || !closest(item.el, "[role=tree]")) return "";
  const row = closest(item.el, "[role=treeitem]");
  const isBeside = after && heightOf(overlap(item.box, after.box)) > 0;
  const words = row ? ownWords(row) : isBeside ? tidy(after.text ?? after.name ?? "") : "";
  return item.name.includes(words) ? "" : `Select ${words}`;
}

/** The list that a wrapper draws in place of its own input, which lies under the chosen words. */
function coveredList({ el, role }) {
  if (role !== "clickable") return null;
  const inputs = el.querySelectorAll("input");
  return inputs.length === 1 && ariaRole(inputs[0]) === "combobox" ? inputs[0] : null;
}

/** Some handles show their cursor only under the pointer, but say in a class what they are. */
const isResizeHandle = ({ el, role, name }) =>
  role === "separator" || (role === "clickable" && !name && /resiz/i.test(attr(el, "class")));

const isDrawnAsSwitch = ({ el, subject, role }) =>
  role === "checkbox" &&
  [el, subject.parentElement].some((at) => at && /\bswitch\b/.test(spaced(attr(at, "class"))));

/**
 * The role, name and value under which an item is offered. `name` is what its markup gives, and
 * `around` has its column, the items before and after it, and the set of listed elements.
 */
function offered(item, name, around) {
  const { subject, value } = item;
  const list = coveredList(item);
  if (list && !around.listed.has(list)) {
    const given = nameOf(list, "combobox").replace(GENERATED, "");
    const label =
      given || around.column || nearbyLabel(item, around.before, null) || codeName(list);
    if (label) return { role: "combobox", name: label, value: ownWords(subject) };
  }
  const role = isDrawnAsSwitch(item) ? "switch" : isResizeHandle(item) ? "separator" : item.role;
  let better = name === item.name ? withoutIcons(item) : name;
  if (LEFTOVER.test(better) && !subject.textContent.includes(better)) better = "";
  if (SHORTCUT.test(better) && !subject.matches(FIELDS)) better = better.replace(SHORTCUT, "");
  if (ICON_SET.test(better) && !wordsIn(subject)) better = iconInSet(subject);
  const shortcut = /^press (\S+) to (\w)(.+)$/i.exec(better);
  if (shortcut && givenName(subject))
    better = `${shortcut[2].toUpperCase()}${shortcut[3]} (${shortcut[1]})`;
  if (TICKS.test(role)) better = wordsBesideTick(item, around.after) || better;
  const isFromCode =
    role === "link" &&
    /^\/|\d\d/.test(better) &&
    !wordsIn(subject) &&
    !givenName(subject) &&
    !attr(subject, "title");
  if (isFromCode && attr(subject, "href").startsWith("/")) better = addressName(subject) || better;
  if (!better || (role === "combobox" && !hasWords(better)))
    better = borrowedName(item, role, around) || better;
  return { role, name: shorten(better, MAX_NAME), value };
}
