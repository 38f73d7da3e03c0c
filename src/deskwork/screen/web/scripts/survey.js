// Which elements are worth reading, and which of them may hide a closed shadow root.

const MAX_SUSPECTS = 1500;
const LONG_TABLE = 60;
const MAX_CHANGED_ROWS = 5000;
const CAN_HOST =
  /^(div|span|p|section|article|aside|header|footer|main|nav|blockquote|body|h[1-6])$|-/;

// No script can see a closed shadow root, so the debugger is asked about each possible host:
// once, and again when its size changes, as it does when a root is attached.
const clearedAt = new WeakMap();
let suspects = [];

function suspect(el, rect) {
  if (suspects.length >= MAX_SUSPECTS || !CAN_HOST.test(el.localName)) return;
  const size = `${Math.round(rect.width)} ${Math.round(rect.height)} ${el.matches(":defined")}`;
  // An empty slot for a widget can get its root without changing size.
  const isVacant = !el.firstChild && (rect.width > 32 || el.parentElement === document.body);
  if (clearedAt.get(el) === size && !isVacant) return;
  clearedAt.set(el, size);
  suspects.push(el);
}

/** Cells are half of a big table. Only those that span rows, or stick at its ends, leave theirs. */
function staysInRow(el) {
  if (el.localName !== "td" || el.rowSpan !== 1) return false;
  const row = el.parentNode;
  return row.previousElementSibling !== null && row.nextElementSibling !== null;
}

// By table section: the rows to measure wherever they lie, since part of them may be in view.
const rowsToCheck = new WeakMap();

const isLongSection = (el) =>
  el.localName === "tbody" && el.rows[LONG_TABLE] && displayOf(el) === "table-row-group";

/** From now on, notes the rows that change: one may open a menu far from itself. */
function watchRows(section) {
  const check = { changed: new Set(), always: new Set() };
  for (const cell of section.querySelectorAll(":scope > tr > :is([rowspan], [colspan])"))
    if (cell.rowSpan !== 1 || cell.colSpan !== 1) check.always.add(cell.parentElement);
  const note = (node) => {
    while (node && node.parentNode !== section) node = node.parentNode;
    if (isElement(node)) check.changed.add(node);
  };
  new MutationObserver((mutations) => {
    for (const { target, addedNodes } of mutations) {
      if (target === section) addedNodes.forEach(note);
      else note(target);
    }
    // A table that is filled anew is measured anew.
    if (check.changed.size > MAX_CHANGED_ROWS) [check.isStale, check.changed] = [true, new Set()];
  }).observe(section, CHANGES);
  return check;
}

/** The rows of a long table that are worth measuring. At first that is all of them. */
function likelyRows(section, view) {
  const { rows } = section;
  if (!rowsToCheck.has(section)) {
    rowsToCheck.set(section, watchRows(section));
    return rows;
  }
  const check = rowsToCheck.get(section);
  if (check.isStale) {
    check.isStale = false;
    return rows;
  }
  const likely = new Set([
    ...check.changed,
    ...check.always,
    section.firstElementChild,
    section.lastElementChild,
  ]);
  check.changed.clear();
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    let row = rows[middle];
    while (row && !row.getClientRects().length) row = row.nextElementSibling;
    if (!row || row.getBoundingClientRect().bottom >= view.top) high = middle;
    else low = middle + 1;
  }
  for (let row = rows[low]; row; row = row.nextElementSibling) {
    likely.add(row);
    if (row.getBoundingClientRect().top > view.bottom) break;
  }
  return [...likely].filter((row) => row.parentNode === section);
}

/**
 * The elements that touch `view`, with their ancestors. Everything else is pruned.
 *
 * A positioned element can be in view while its ancestors are not, so off-screen subtrees are
 * measured too. That is the only cost they have: no style, text or listener is read there.
 * The far rows of a long table are measured once, and again when they change.
 */
function survey(view) {
  const near = new Set();
  suspects = [];
  const measure = (el, parentTouches) => {
    if (!parentTouches && staysInRow(el)) return measureChildren(el, false, null);
    const rect = el.getBoundingClientRect();
    const { left, top, right, bottom } = rect;
    const isFlat = bottom === top || right === left;
    let touches =
      bottom >= view.top && top <= view.bottom && right >= view.left && left <= view.right;
    if (isFlat && left === 0 && top === 0) {
      if (displayOf(el) === "none") return false;
      if (displayOf(el) === "contents") touches = parentTouches;
    }
    // Measuring inside a skipped subtree would force the layout that the page put off.
    // Table rows, which come in thousands, cannot be skipped.
    const maySkip = !touches && parentTouches && el.localName !== "tr" && el.firstElementChild;
    if (maySkip && styleOf(el).contentVisibility !== "visible") return false;
    const root = shadowOf(el);
    if (root) watchRoot(root);
    else if (touches || isFlat) suspect(el, rect);
    return measureChildren(el, touches, root);
  };
  const measureChildren = (el, touches, root) => {
    let found = touches;
    if (el instanceof HTMLSlotElement) {
      for (const child of childrenOf(el))
        if (isElement(child) && measure(child, touches)) found = true;
    } else if (isLongSection(el)) {
      const shown = [...likelyRows(el, view)].filter((row) => measure(row, touches));
      // What is fixed in a row stays in view when the row scrolls away.
      for (const row of shown) rowsToCheck.get(el).changed.add(row);
      found ||= shown.length > 0;
    } else {
      for (let child = (root ?? el).firstElementChild; child; child = child.nextElementSibling) {
        if (measure(child, touches)) found = true;
      }
    }
    if (found) near.add(el);
    return found;
  };
  measure(document.documentElement, true);
  return near;
}

const takeSuspects = () => suspects.splice(0);

function addClosedRoot(root) {
  closedRoots.set(root.host, root);
}
