// The document as it is drawn: through shadow roots and slots, with boxes and hit tests.

const closedRoots = new WeakMap();
// A form's fields shadow its properties, so <input name="parentNode"> would make a cycle.
const readParent = Object.getOwnPropertyDescriptor(Node.prototype, "parentNode").get;

const isElement = (node) => node?.nodeType === Node.ELEMENT_NODE;
const isText = (node) => node.nodeType === Node.TEXT_NODE;
const isFrame = (el) => el.localName === "iframe" || el.localName === "frame";
const isRoot = (el) => el === document.documentElement || el === document.body;
const shadowOf = (el) => el.shadowRoot ?? closedRoots.get(el);
const attr = (el, name) => el.getAttribute(name) ?? "";

/** Caches a function of one element until `forget` is called, as it is after each call. */
const caches = [];
function cached(compute) {
  const cache = new Map();
  caches.push(cache);
  return (el) => {
    let value = cache.get(el);
    if (value === undefined) cache.set(el, (value = compute(el)));
    return value;
  };
}
const forget = () => caches.forEach((cache) => cache.clear());

const parentOf = cached((node) => {
  const parent = readParent.call(node);
  if (!isElement(parent))
    return parent?.nodeType === Node.DOCUMENT_FRAGMENT_NODE ? parent.host : null;
  if (!shadowOf(parent)) return parent;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot");
  const slot = slots ? [...slots].find((s) => s.assignedNodes().includes(node)) : node.assignedSlot;
  return slot ?? parent;
});

function childrenOf(el) {
  const assigned = el.localName === "slot" ? el.assignedNodes?.() : null;
  if (assigned?.length) return assigned;
  const children = [];
  for (let node = (shadowOf(el) ?? el).firstChild; node; node = node.nextSibling)
    children.push(node);
  return children;
}

/** The nearest of `el` and its ancestors that passes `test`, a function or a selector. */
function closest(el, test) {
  for (let at = el; at; at = parentOf(at)) {
    if (typeof test === "string" ? at.matches(test) : test(at)) return at;
  }
  return null;
}

const holds = (outer, inner) => closest(inner, (at) => at === outer) !== null;

function focusedElement() {
  let el = document.activeElement;
  while (el && shadowOf(el)?.activeElement) el = shadowOf(el).activeElement;
  return el;
}

const styleOf = cached((el) => getComputedStyle(el));
// Asked of every element several times, and each read of a live style is slow.
const displayOf = cached((el) => styleOf(el).display);
const isVisible = cached((el) => styleOf(el).visibility === "visible");
// xterm.js makes a block of each run of one colour, which is no break in its line.
const flows = (el) =>
  displayOf(el) === "inline" ||
  displayOf(el) === "contents" ||
  (el.localName === "span" && el.matches(".xterm-rows span"));

// Boxes are {left, top, right, bottom} in CSS pixels. What leaves the frame is in fractions of
// its viewport, which stay true however the frame is zoomed, scaled or nested.

const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const widthOf = (box) => box.right - box.left;
const heightOf = (box) => box.bottom - box.top;
const areaOf = (box) => Math.max(0, widthOf(box)) * Math.max(0, heightOf(box));
const isSpeck = (box) => widthOf(box) <= 1.5 || heightOf(box) <= 1.5;
const sizeOf = cached((view) => [view.innerWidth, view.innerHeight]);
const exportPoint = ([x, y]) => [x / sizeOf(window)[0], y / sizeOf(window)[1]];
const importPoint = ([x, y]) => [x * sizeOf(window)[0], y * sizeOf(window)[1]];
const exportBox = (box) => [
  ...exportPoint([box.left, box.top]),
  ...exportPoint([box.right, box.bottom]),
];
const pointIn = (box, [u, v]) => [box.left + u * widthOf(box), box.top + v * heightOf(box)];

const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

function clipAll(rects, clip) {
  const pieces = [];
  for (let i = 0; i < rects.length; i++) {
    const piece = overlap(rects[i], clip);
    if (!isSpeck(piece)) pieces.push(piece);
  }
  return pieces;
}

// The areas of an image map have no boxes of their own. They lie on the image that uses them.
const imageOfArea = new WeakMap();

function areasOf(image) {
  const map = image.useMap && `map[name="${CSS.escape(image.useMap.slice(1))}"] area[href]`;
  const areas = map ? [...image.getRootNode().querySelectorAll(map)] : [];
  areas.forEach((area) => imageOfArea.set(area, image));
  return areas;
}

function boundsOfArea(area) {
  const image = imageOfArea.get(area).getBoundingClientRect();
  let numbers = area.coords.split(/[\s,]+/).map(Number);
  if (numbers.length < 3) return image;
  const [x, y, radius] = numbers;
  if (numbers.length === 3) numbers = [x - radius, y - radius, x + radius, y + radius];
  const xs = numbers.filter((_, i) => i % 2 === 0).map((n) => image.left + n);
  const ys = numbers.filter((_, i) => i % 2 === 1).map((n) => image.top + n);
  return {
    left: Math.min(...xs),
    top: Math.min(...ys),
    right: Math.max(...xs),
    bottom: Math.max(...ys),
  };
}

/** The visible pieces of an element: one for each line of a link that wraps. */
function piecesOf(el, clip) {
  const pieces = clipAll(imageOfArea.has(el) ? [boundsOfArea(el)] : el.getClientRects(), clip);
  if (pieces.length || !flows(el)) return pieces;
  // An inline wrapper around floated or positioned content has no size of its own.
  const range = document.createRange();
  range.selectNodeContents(el);
  return clipAll(range.getClientRects(), clip);
}

/** Where a frame element shows its document. */
function contentBoxOf(frame) {
  const rect = frame.getBoundingClientRect();
  const style = styleOf(frame);
  const inset = (side) =>
    parseFloat(style[`border${side}Width`]) + parseFloat(style[`padding${side}`]);
  const [scaleX, scaleY] = [rect.width / frame.offsetWidth, rect.height / frame.offsetHeight];
  return {
    left: rect.left + inset("Left") * scaleX,
    top: rect.top + inset("Top") * scaleY,
    right: rect.right - inset("Right") * scaleX,
    bottom: rect.bottom - inset("Bottom") * scaleY,
  };
}

// Hit tests are a look's largest cost, and a control and its words ask about the same pixel.
const hits = new Map();
caches.push(hits);

/** The element that a click at this point would reach. */
function hitAt([x, y]) {
  const pixel = Math.floor(y) * 65536 + Math.floor(x);
  if (!hits.has(pixel)) hits.set(pixel, hitTest(x, y));
  return hits.get(pixel);
}

function hitTest(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let root; el && (root = shadowOf(el));) {
    let inner = root.elementFromPoint(x, y);
    // Slotted text answers with its host, not with the control that shows it.
    if (inner === el) inner = root.elementsFromPoint(x, y).find((at) => at.getRootNode() === root);
    if (!inner || inner === el) break;
    el = inner;
  }
  return el;
}

// Where to try a box: the middle first, then outwards to the corners.
const SPOTS = [0.5, 0.25, 0.75, 0.06, 0.94].flatMap((u) => [0.5, 0.15, 0.85].map((v) => [u, v]));

function* pointsIn(pieces, spots = SPOTS) {
  for (const spot of spots) for (const piece of pieces.slice(0, 6)) yield pointIn(piece, spot);
}

/** The first point that passes `test`. It gives up early on what lies wholly under something. */
function findPoint(el, pieces, test, spots = SPOTS) {
  const box = pieces.reduce(union);
  for (const point of pointsIn(pieces, spots)) {
    const hit = hitAt(point);
    if (test(hit, point)) return point;
    const cover = hit && !holds(hit, el) && hit.getBoundingClientRect();
    if (cover && areaOf(overlap(cover, box)) >= areaOf(box)) break;
  }
  return null;
}

const isClear = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

const paints = cached((el) => {
  const style = styleOf(el);
  if (!el.checkVisibility({ opacityProperty: true })) return false;
  const hasBackground = !isClear(style.backgroundColor) || style.backgroundImage !== "none";
  return hasBackground || el.matches("img, canvas, video, iframe, frame, embed, object, :modal");
});

/** Whether the eye, unlike the pointer, reaches `el`: clear layers do not hide it. */
function showsAt(el, hit, point) {
  if (!hit) return false;
  if (hit === el) return true;
  const untouchable = styleOf(el).pointerEvents === "none" || closest(el, "[inert]");
  if (!untouchable && paints(hit)) return false;
  const stack = el.getRootNode().elementsFromPoint(...point);
  // Hit tests skip an untouchable element, so its nearest touchable ancestor stands in for it.
  const depth = stack.findIndex((at) => at === el || (untouchable && holds(at, el)));
  if (depth >= 0 && !stack.slice(0, depth).some(paints)) return true;
  return Boolean(untouchable) && floatsAbove(el, hit);
}

/** Tooltips and toasts let the pointer through, so only their stacking tells that they show. */
function floatsAbove(el, other) {
  const level = (start) => {
    let outermost = -Infinity;
    for (let at = start; at && !(holds(at, el) && holds(at, other)); at = parentOf(at)) {
      if (at.matches(":modal, :popover-open")) return Infinity;
      const { position, zIndex } = styleOf(at);
      if (position !== "static") outermost = zIndex === "auto" ? Math.max(outermost, 0) : +zIndex;
    }
    return outermost;
  };
  return level(el) > level(other);
}

/** In which directions a container has more to show. */
function moreIn(el) {
  const isPage = el === document.scrollingElement;
  if (!isPage && el === document.documentElement) return [];
  let style = styleOf(isPage ? document.documentElement : el);
  // The body hands its overflow to the viewport, unless the root element has one of its own.
  const bodyRules = styleOf(document.documentElement).overflow === "visible" && document.body;
  if (isPage && bodyRules) style = styleOf(document.body);
  else if (el === bodyRules) return [];
  const scrolls = (overflow) => /auto|scroll/.test(overflow) || (isPage && overflow === "visible");
  const ways = [];
  const measure = (before, after, position, room, reversed) => {
    const passed = reversed ? room + position : position;
    if (passed > 2) ways.push(before);
    if (room - passed > 2) ways.push(after);
  };
  if (scrolls(style.overflowY)) {
    const reversed = style.flexDirection === "column-reverse";
    measure("above", "below", el.scrollTop, el.scrollHeight - el.clientHeight, reversed);
  }
  if (scrolls(style.overflowX)) {
    measure(
      "left",
      "right",
      el.scrollLeft,
      el.scrollWidth - el.clientWidth,
      style.direction === "rtl",
    );
  }
  return ways;
}
