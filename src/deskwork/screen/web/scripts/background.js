// What is listed, but is not worth its words in the text that a model is shown.

const holdsDialog = cached((el) => Boolean(el.querySelector(DIALOGS)?.checkVisibility()));
const canUnfold = (item) => item.states?.some((state) => /^(expanded|collapsed)$/.test(state));

/** Whether an item shows only through the clear layer that a modal dialog lays over the page. */
function isBehindDialog({ el, holder, point }) {
  const [own, hit] = [el ?? holder, hitAt(point)];
  if (!hit || hit === own || dialogOf(own) || holds(hit, own) || holds(own, hit)) return false;
  // A toast lets the pointer through, and is in front.
  if (styleOf(own).pointerEvents === "none" && floatsAbove(own, hit)) return false;
  return holdsDialog(hit) || Boolean(hit.nextElementSibling?.matches(DIALOGS));
}

/** An arrow that only pictures the state of the row around it. */
const isStatePicture = (item, before) =>
  Boolean(item.sign && before && canUnfold(before) && before.el.contains(item.el)) &&
  /\b(expanded|collapsed)$/.test(item.name);

/** A place to drop the panes of a side bar, which each begin with a heading that can be dragged. */
const isPane = (item, after) =>
  item.role === "dropzone" &&
  Boolean(after?.states?.includes("draggable") && item.el.contains(after.el)) &&
  (after.role === "button" ? canUnfold(after) : after.el.matches("[class*=title]"));

function isBackground(item, around) {
  if (isBehindDialog(item)) return true;
  if (!item.role) return false;
  const isIdleIcon =
    item.role === "button" &&
    !isEnabled(item.subject) &&
    !hasWords(item.el.textContent) &&
    !item.el.matches("input");
  return (
    isResizeHandle(item) ||
    isIdleIcon ||
    isStatePicture(item, around.before) ||
    isPane(item, around.after)
  );
}
