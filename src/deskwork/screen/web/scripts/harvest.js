// Scrolls through what draws only the part of itself that is in sight, and then scrolls back.

// A scroller with more elements than this draws all that it has.
const MAX_VIRTUAL = 20000;
const DRAWING_MS = 600;
const MONACO = ".monaco-editor[data-uri]";

async function drawn() {
  // A hidden frame draws none.
  for (let frames = 0; frames < 2; frames++)
    await Promise.race([nextFrame(), new Promise((resolve) => setTimeout(resolve, 100))]);
  forget();
}

function* elementsIn(top) {
  for (const el of [top, ...top.querySelectorAll("*")]) {
    yield el;
    for (const child of shadowOf(el)?.children ?? []) yield* elementsIn(child);
  }
}

const roomIn = (el) => [el.scrollWidth - el.clientWidth, el.scrollHeight - el.clientHeight];
const canScroll = (el, axis) =>
  el.firstElementChild &&
  el.clientHeight > 20 &&
  roomIn(el)[axis] > 2 &&
  styleOf(el)[axis ? "overflowY" : "overflowX"] !== "visible";

/** The element in a scroller that holds its rows. */
function rowHolder(scroller) {
  const all = [scroller, ...scroller.querySelectorAll("*")].filter(
    (el) => !cellOf(el) || !scroller.contains(cellOf(el)),
  );
  const levels = (el) => new Set([...el.children].map((child) => rectOf(child).top)).size;
  return all
    .filter((el) => el.childElementCount > 1)
    .reduce((a, b) => (levels(b) > levels(a) ? b : a), scroller);
}

class Harvest {
  isCut = false;
  #deadline;

  constructor(deadline) {
    this.#deadline = deadline;
  }

  /** By element, the table or the text of each such thing in `top`. */
  async all(top) {
    const ready = new Map();
    const isTaken = (el) => [...ready.keys()].some((other) => other.contains(el));
    const [editors, grids, scrollers] = [[], [], []];
    for (const el of elementsIn(top)) {
      if (el.matches(MONACO)) editors.push(el);
      else if (el.matches(GRIDS) && el.localName !== "table") grids.push(el);
      else if (!el.matches("tr, td") && !isRoot(el) && canScroll(el, 1)) scrollers.push(el);
    }
    // A table that is read alone may be scrolled by something around it.
    const around =
      top.matches("table, [role=listbox], [role=tree], [role=list]") &&
      closest(parentOf(top), (at) => !isRoot(at) && canScroll(at, 1));
    if (around) scrollers.push(around);
    for (const editor of editors.filter((el) => el.checkVisibility()))
      ready.set(editor, await this.#monaco(editor));
    for (const grid of grids.filter((el) => el.checkVisibility() && el.querySelector(CELLS)))
      if (!isTaken(grid)) ready.set(grid, await this.#grid(grid));
    for (const scroller of scrollers.reverse()) {
      if (
        isTaken(scroller) ||
        closest(scroller, EDITOR_ROOTS) ||
        !(await this.#isVirtual(scroller))
      )
        continue;
      const rows = await this.#sweep(scroller, null, () => [...rowHolder(scroller).children]);
      if (scroller !== around || holds(top, rowHolder(scroller)))
        ready.set(rowHolder(scroller), rows);
    }
    return ready;
  }

  #grid(grid) {
    const inner = grid.querySelectorAll("*");
    const parts = inner.length > MAX_VIRTUAL ? [] : [grid, ...inner];
    const mover = (axis) => {
      const able = parts.filter((el) => canScroll(el, axis) && el.querySelector(ROWS));
      const isShown = (el) => /auto|scroll/.test(styleOf(el)[axis ? "overflowY" : "overflowX"]);
      const bySize = able.sort(
        (a, b) => isShown(b) - isShown(a) || areaOf(rectOf(b)) - areaOf(rectOf(a)),
      );
      return bySize[0];
    };
    const rows = () => [...grid.querySelectorAll(ROWS)].filter((row) => !cellOf(row));
    const hasMore = +attr(grid, "aria-rowcount") > rows().length;
    const outer =
      hasMore &&
      (closest(grid, (at) => canScroll(at, 1) && !isRoot(at)) ?? document.scrollingElement);
    return this.#sweep(mover(1) ?? (outer || grid), mover(0), rows);
  }

  /** Whether scrolling brings other rows. */
  async #isVirtual(scroller) {
    if (this.#isLate() || scroller.querySelectorAll("*").length > MAX_VIRTUAL) return false;
    const texts = () => [...rowHolder(scroller).children].map(contentIn);
    const [before, start] = [new Set(texts()), scroller.scrollTop];
    const hasChanged = () => texts().filter((text) => !before.has(text)).length > 1;
    const end = roomIn(scroller)[1];
    await this.#move(scroller, { top: start < end / 2 ? end : 0 });
    // Some lists draw late. Where nothing has been drawn at the far end, that is awaited.
    await this.#await(
      () =>
        hasChanged() ||
        scroller.innerText.trim() === "" ||
        this.#reach(scroller, [...rowHolder(scroller).children]) > 0 ||
        !this.#isSparse(scroller),
    );
    const isVirtual = hasChanged();
    await this.#move(scroller, { top: start });
    return isVirtual;
  }

  #isSparse(scroller) {
    const rows = [...rowHolder(scroller).children].filter((row) => row.textContent).map(rectOf);
    return rows.length > 0 && heightOf(rows.reduce(union)) < scroller.scrollHeight / 2;
  }

  /** How far below the top of a scroller's view its rows go on without a hole. */
  #reach(scroller, rows) {
    const top = scroller === document.scrollingElement ? 0 : rectOf(scroller).top;
    const rects = rows
      .filter((row) => row.textContent || row.querySelector(FIELDS))
      .map(rectOf)
      .sort((a, b) => a.top - b.top);
    let bottom = top;
    for (const rect of rects)
      if (rect.top < bottom + Math.max(60, heightOf(rect))) bottom = Math.max(bottom, rect.bottom);
    return bottom - top;
  }

  /** The rows that `rowsNow` gives while `down` and `across` are scrolled from end to end. */
  async #sweep(down, across, rowsNow) {
    const sheet = new Sheet(down, across);
    const [startTop, startLeft] = [down.scrollTop, across?.scrollLeft];
    const way = across && isRightToLeft(across) ? -1 : 1;
    if (across) {
      await this.#move(across, { left: 0 });
      await sheet.findPinned(rowsNow, () => this.#move(across, { left: way * 10 }));
    }
    let [before, mayLeap] = [0, true];
    for (let top = 0, isLast = false; !isLast && !this.#isLate();) {
      await this.#move(down, { top });
      isLast = down.scrollTop < top - 1 || down.scrollTop >= roomIn(down)[1] - 1;
      const wanted = isLast ? 1 : 0.7 * down.clientHeight;
      await this.#await(() => !roomIn(down)[1] || this.#reach(down, rowsNow()) >= wanted);
      if (mayLeap && !sheet.continuesWith(rowsNow())) {
        // A long leap made it draw afresh, and perhaps not from where it had stopped.
        [top, mayLeap, isLast] = [before, false, false];
        continue;
      }
      for (let left = 0; !this.#isLate(); left += 0.7 * across.clientWidth) {
        if (across) await this.#move(across, { left: way * left });
        if (sheet.take(rowsNow()) || !across || left >= roomIn(across)[0]) break;
      }
      // A list that loads more at its end has grown by now.
      isLast &&= down.scrollTop >= roomIn(down)[1] - 1 || down.scrollTop < top - 1;
      before = down.scrollTop;
      const leap = mayLeap ? this.#reach(down, rowsNow()) - 60 : 0;
      top = before + Math.max(leap, down.clientHeight * 0.6, 10);
    }
    if (across) await this.#move(across, { left: startLeft });
    await this.#move(down, { top: startTop });
    return sheet.table();
  }

  /** Monaco has no scroll position, and answers only the wheel. */
  async #monaco(editor) {
    const content = editor.querySelector(".lines-content");
    const position = () => -parseFloat(content.style.top || 0);
    const turn = async (pixels) => {
      const wheel = {
        deltaY: pixels,
        wheelDeltaY: -2.4 * pixels * devicePixelRatio,
        bubbles: true,
        cancelable: true,
      };
      const before = position();
      content.dispatchEvent(new WheelEvent("wheel", wheel));
      await drawn();
      return position() !== before;
    };
    const [start, lines] = [position(), new Map()];
    while (position() > 0 && (await turn(-position())));
    do {
      const numbers = [...editor.querySelectorAll(".margin-view-overlays > div")];
      const isNumbered = numbers.some((row) => row.textContent.trim());
      const wraps = new Set(
        numbers.filter((row) => isNumbered && !row.textContent.trim()).map((row) => row.style.top),
      );
      for (const line of editor.querySelectorAll(editorAt(editor).line)) {
        const code = codeIn(line);
        lines.set(
          parseFloat(line.style.top),
          wraps.has(line.style.top) ? code.trimStart() : `\n${code}`,
        );
      }
    } while (!this.#isLate() && (await turn(Math.max(editor.clientHeight - 40, 19))));
    await turn(start - position());
    return [...lines]
      .sort(([a], [b]) => a - b)
      .map(([, code]) => code)
      .join("")
      .slice(1);
  }

  async #move(scroller, place) {
    const before = [scroller.scrollLeft, scroller.scrollTop].join();
    scroller.scrollTo({ ...place, behavior: "instant" });
    if ([scroller.scrollLeft, scroller.scrollTop].join() !== before) await drawn();
  }

  async #await(test) {
    for (const end = performance.now() + DRAWING_MS; !test() && performance.now() < end;)
      await drawn();
  }

  #isLate() {
    return (this.isCut ||= performance.now() > this.#deadline);
  }
}
