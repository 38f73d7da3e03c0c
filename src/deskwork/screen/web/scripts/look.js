// A look at this frame, and the record of what each element was when the agent saw it.

const records = new WeakMap();
const numbered = new Map();
// By number: the records of elements that the page has since handed to another row.
const retired = new Map();
let lastNumber = 0;
let rowsLastSeen = new Set();

const elementOf = (number) => numbered.get(number)?.deref();

/** Gives an element its number, which it keeps unless the page hands it to another row. */
function remember({ el, subject, role, identity }) {
  const old = records.get(el);
  const changedRows = old && old.identity?.row !== identity?.row && rowsLastSeen.has(identity?.row);
  const number = old && !changedRows ? old.number : ++lastNumber;
  if (changedRows) retired.set(old.number, old);
  records.set(el, { number, subject, role, identity });
  if (number !== old?.number) numbered.set(number, new WeakRef(el));
  return number;
}

/** What must not change between a look and a click. The content of a holder may. */
function identityOf(subject, role) {
  if (role === "region" || role === "dropzone") return { name: givenName(subject), row: "" };
  const name = nameOf(editorAt(subject) ? inputOf(subject) : subject, role);
  return { name, row: rowOf(subject, name) };
}

/** Fills in an item's name, value and states. */
function describe(item, content) {
  const { subject, role } = item;
  item.identity = identityOf(subject, role);
  item.name = item.identity.name;
  if (editorAt(subject)) {
    const { code, more } = visibleCode(subject, item.box);
    item.name ||= "Code editor";
    [item.value, item.more, item.states] = [code, more, statesOf(inputOf(subject))];
  } else {
    if (subject.matches(TERMINAL)) item.name ||= "Terminal";
    if (role === "dropzone") item.name ||= shorten(tidy(content[0]?.text ?? ""), MAX_NAME);
    [item.value, item.states] = [valueOf(subject, role), statesOf(subject)];
  }
  if (item.more.length) item.states.push("scrollable", ...item.more.map((way) => `more ${way}`));
}

function exportElement(item, before, after) {
  const { el, subject, role, value, states } = item;
  const context = contextOf(el, item.identity.name);
  const isField =
    subject.matches(FIELDS) || /textbox|combobox|checkbox|radio|switch|slider/.test(role);
  const label =
    isField && !editorAt(subject) && !labelsOf(subject).length && !givenName(subject)
      ? nearbyLabel(item, before, after)
      : "";
  if (label) context.label = label;
  // A list that is named after its choice says nothing of what is chosen.
  const name = role === "combobox" && item.name === value ? label || item.name : item.name || label;
  return {
    node: remember(item),
    role,
    name: name || codeName(subject) || (role === "region" && context.section) || "",
    value: value === null ? null : shorten(value, MAX_VALUE),
    enabled: isEnabled(subject),
    states,
    options: optionsOf(subject),
    context,
  };
}

/** The item before this one, passing over the wrapper that some libraries draw a field in. */
function itemBefore(index, items) {
  const before = items[index - 1];
  const isWrapper = before?.role === "clickable" && before.el.contains(items[index].el);
  const found = isWrapper ? items[index - 2] : before;
  // A label may be a link, to help on its field.
  return found?.role === "link" && found.name.endsWith(":") ? { ...found, text: found.name } : found;
}

function exportItem(item, index, items) {
  const box = exportBox(item.box);
  if (item.whole) return { frame: remember(item), box, whole: exportBox(item.whole) };
  const place = { box, point: exportPoint(item.point) };
  return item.el
    ? { ...exportElement(item, itemBefore(index, items), items[index + 1]), ...place }
    : { text: item.text, ...place };
}

/** How far the page goes on in each direction, and the next headings that way. */
function beyond() {
  const page = document.scrollingElement;
  const ways = page ? moreIn(page) : [];
  if (!ways.length) return [];
  const headings = [...document.querySelectorAll("h1, h2, h3")]
    .slice(0, 400)
    .filter((el) => el.checkVisibility());
  const above = headings.filter((el) => el.getBoundingClientRect().bottom <= 0).slice(-5);
  const below = headings.filter((el) => el.getBoundingClientRect().top >= innerHeight).slice(0, 8);
  const roomAcross = page.scrollWidth - page.clientWidth;
  const left = page.scrollLeft + (styleOf(page).direction === "rtl" ? roomAcross : 0);
  const distances = {
    above: page.scrollTop,
    below: page.scrollHeight - page.clientHeight - page.scrollTop,
    left,
    right: roomAcross - left,
  };
  return ways.map((way) => ({
    way,
    distance: distances[way],
    headings: ({ above, below }[way] ?? []).map((el) => shorten(wordsIn(el), 60)).filter(Boolean),
  }));
}

/** Everything visible in `part` of this frame's viewport. */
function look(part) {
  const [[left, top], [right, bottom]] = [importPoint(part), importPoint(part.slice(2))];
  const hearsListeners = canAskListeners();
  const items = document.documentElement ? new Walk({ left, top, right, bottom }).items : [];
  const exported = items.map(exportItem);
  rowsLastSeen = new Set(items.map((item) => item.identity?.row).filter(Boolean));
  for (const [number, reference] of numbered) {
    if (!reference.deref()) [numbered, retired].forEach((map) => map.delete(number));
  }
  return {
    items: exported,
    isCut: items.length >= MAX_ITEMS,
    beyond: beyond(),
    hasSuspects: suspects.length > 0,
    hearsListeners,
    ...presence(),
  };
}

const presence = () => ({
  title: shorten(tidy(document.title), 200),
  width: innerWidth,
  height: innerHeight,
  scale: devicePixelRatio,
  focused: document.hasFocus(),
});
