// Which elements are worth reading, and which of them may hide a closed shadow root.

const MAX_SUSPECTS = 1500;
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

/**
 * The elements that touch `view`, with their ancestors. Everything else is pruned.
 *
 * A positioned element can be in view while its ancestors are not, so off-screen subtrees are
 * measured too. That is the only cost they have: no style, text or listener is read there.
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
