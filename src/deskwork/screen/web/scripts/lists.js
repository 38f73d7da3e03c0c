// Lists that a page draws itself: their options, their scrolling, and what they show as chosen.

const ICONS = "svg, img, i, [role=img], [aria-hidden=true], [class*=material-icons], [class*=material-symbols]";
const COMBOBOX = "[role=combobox]";

const comboboxIn = (el) => (el.matches(COMBOBOX) ? el : el.querySelector(COMBOBOX));

/** Other ways to read an option: without its icons, and just its first line. */
function labelsOfOption(number) {
  const el = elementOf(number);
  if (!el?.isConnected) return [];
  const firstLine = (el.innerText ?? "").trim().split("\n")[0];
  return [wordsIn(el, (at) => at.matches(ICONS)), tidy(firstLine)];
}

/** The listed elements in the pop-up that a control names as its own, or null if it is closed. */
function inPopupOf(number) {
  const el = comboboxIn(elementOf(number)) ?? elementOf(number);
  if (attr(el, "aria-expanded") !== "true") return null;
  const [named] = ["aria-controls", "aria-owns"].flatMap((name) => referredBy(el, name));
  // A virtual list may name a stand-in of no size, which lies within the real pop-up.
  const popup = named && closest(named, (at) => at.offsetWidth > 1 && at.offsetHeight > 1);
  if (!popup || holds(popup, el)) return [];
  return [popup, ...popup.querySelectorAll("*")].flatMap((at) => records.get(at)?.number ?? []);
}

/**
 * Shows the next screenful of the list around an option, or its first. Returns whether it moved.
 * Virtual lists often hide their overflow, and follow the position all the same.
 */
function leaf(number, controlNumber, toStart) {
  const [option, control] = [number, controlNumber].map(elementOf);
  const overflows = (at) =>
    styleOf(at).overflowY !== "visible" && at.scrollHeight > at.clientHeight + 8;
  const list = option?.isConnected && closest(option, overflows);
  // What holds the control as well is the page around it.
  if (!list || isRoot(list) || (list !== control && holds(list, control))) return false;
  const before = list.scrollTop;
  list.scrollTo({ top: toStart ? 0 : before + 0.8 * list.clientHeight, behavior: "instant" });
  return Math.abs(list.scrollTop - before) >= 1;
}

/**
 * The words that a combobox shows, or null for a menu or the like.
 * Its input is often a sliver beside the chosen labels, with an element around them both.
 */
function shownBy(number) {
  const el = elementOf(number);
  if (!el?.isConnected || !comboboxIn(el)) return null;
  const isPopup = (at) =>
    /absolute|fixed/.test(styleOf(at).position) && at.querySelector("[role=option]") !== null;
  const isList = (at) => isPopup(at) || at.matches("[aria-live], [role=log]");
  const isShared = (at) => at.querySelectorAll(`input:not([type=hidden]), ${COMBOBOX}`).length > 1;
  let words = el.matches(FIELDS) ? "" : wordsIn(el, isList);
  for (let at = parentOf(el), level = 0; !words && el.matches(FIELDS) && level < 4; at = parentOf(at), level++) {
    if (!at || isRoot(at) || isShared(at)) break;
    words = wordsIn(at, isList);
  }
  return tidy(`${words} ${el.matches(FIELDS) ? el.value : ""}`);
}
