// What can scroll, and where the wheel reaches it.

// Those that the last look listed. A thin one would slip between evenly spaced points.
let scrollersSeen = [];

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

/** The container that a turn of the wheel over `el` would move. */
function scrollerOf(el, ways) {
  const canMove = (at) => moreIn(at).some((way) => ways.includes(way));
  const found = closest(el, (at) => isFrame(at) || canMove(at) || styleOf(at).position === "fixed");
  // The page behind a fixed layer, such as a dialog's backdrop, is not what the agent means.
  return found && (isFrame(found) || canMove(found)) ? found : null;
}

/**
 * The containers that can scroll, with a point on each at which the wheel reaches it.
 * The one that fills most of the view comes first. With a number, only that element is tried.
 */
function scrollers(ways, number) {
  const within = number === null ? null : elementOf(number);
  const box = within ? overlap(within.getBoundingClientRect(), viewport()) : viewport();
  const steps = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.02, 0.97];
  const found = new Map();
  const spread = steps.flatMap((u) => steps.map((v) => pointIn(box, [u, v])));
  const seen = scrollersSeen.map((reference) => reference.deref()).filter((el) => el?.isConnected);
  const middles = seen.map((el) => pointIn(overlap(el.getBoundingClientRect(), box), [0.5, 0.5]));
  for (const point of [...spread, ...middles]) {
    const hit = hitAt(point);
    const scroller = hit && (!within || holds(within, hit)) && scrollerOf(hit, ways);
    if (!scroller) continue;
    if (!found.has(scroller)) found.set(scroller, { point, share: 0 });
    found.get(scroller).share += scroller === within ? 1000 : 1;
  }
  return [...found]
    .sort(([, a], [, b]) => b.share - a.share)
    .map(([el, { point }]) => ({
      node: remembered(el),
      isFrame: isFrame(el),
      point: exportPoint(point),
    }));
}
