// The whole text of a document or of one element, in or out of sight: lines, tables and frames.

const MAX_READING = 6e6;
const UNREAD = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "head",
  "title",
  "desc",
  "datalist",
]);

/** What a field shows. A secret one shows nothing. */
function fieldText(el) {
  if (el.matches("input:is([type=checkbox], [type=radio])")) return el.checked ? "[x]" : "[ ]";
  if (el.matches("input:is([type=submit], [type=reset], [type=button])")) return nativeName(el);
  return valueOf(el, "") ?? "";
}

/** Gathers blocks: strings, tables as arrays of rows, and the numbers of frames. */
class Transcript {
  blocks = [];
  #line = "";
  #size = 0;
  #ready;

  /** `ready` has the blocks of elements that had to be scrolled through. */
  constructor(top, ready = new Map()) {
    this.#ready = ready;
    // A page may be deeper than the stack. A string here is a gap that follows an element.
    const pending = [top];
    while (pending.length && this.#size < MAX_READING) {
      const node = pending.pop();
      if (typeof node === "string") this.#gap(node);
      else if (isText(node)) this.#addText(node);
      else if (isElement(node)) this.#open(node, node === top, pending);
    }
    this.#gap("\n");
  }

  #open(el, isTop, pending) {
    if (UNREAD.has(el.localName) || displayOf(el) === "none") return;
    if (this.#ready.has(el)) return this.#add(this.#ready.get(el));
    if (isFrame(el)) return isVisible(el) && this.#add({ frame: remembered(el) });
    if (el.matches(FIELDS)) return isVisible(el) && this.#addWords(fieldText(el));
    if (editorAt(el)) return this.#add(wholeCode(el));
    if (el.matches(ROWS) && cellsOf(el).length && !el.querySelector("table, iframe"))
      return this.#addRow(cellsOf(el).flatMap((cell) => spanned(cell, this.#ready)));
    if (!isTop && isIcon(el)) return;
    if (isVisible(el) && captionOf(el)) return this.#addWords(`(image: ${captionOf(el)})`);
    const isInline = displayOf(el).startsWith("inline") || displayOf(el) === "table-cell";
    const gap = el.localName === "br" ? "\n" : flows(el) ? "" : isInline ? " " : "\n";
    this.#gap(gap);
    pending.push(gap);
    const isFolded = el.localName === "details" && !el.open;
    const children = childrenOf(el).filter((node) => !isFolded || node.localName === "summary");
    while (children.length) pending.push(children.pop());
  }

  #addText(node) {
    const parent = parentOf(node);
    if (!isVisible(parent) || isMasked(parent)) return;
    const text = node.data.replace(/[\p{Co}\u200b]/gu, "");
    if (styleOf(parent).whiteSpaceCollapse !== "collapse") return void (this.#line += text);
    const words = text.replace(/[ \t\r\n]+/g, " ");
    this.#line += /\S$/.test(this.#line.slice(-1)) ? words : words.trimStart();
  }

  #addWords(words) {
    this.#gap(" ");
    this.#line += words;
    this.#gap(" ");
  }

  #gap(gap) {
    if (gap === " " && /\S/.test(this.#line.slice(-1))) this.#line += gap;
    if (gap !== "\n") return;
    const line = this.#line.replaceAll("\u00a0", " ").trimEnd();
    this.#line = "";
    if (line) this.blocks.push(line);
    this.#size += line.length;
  }

  #add(block) {
    this.#gap("\n");
    this.blocks.push(block);
  }

  #addRow(cells) {
    this.#gap("\n");
    if (!Array.isArray(this.blocks.at(-1))) this.blocks.push([]);
    this.blocks.at(-1).push(cells);
    for (const cell of cells) this.#size += cell.length + 1;
  }
}

const cellsOf = (row) =>
  [...(row.cells ?? row.querySelectorAll(CELLS))].filter((cell) =>
    row.cells
      ? displayOf(cell) !== "none"
      : tableRowOf(cell) === row &&
        cell.checkVisibility() &&
        !cellOf(parentOf(cell))?.closest(ROWS)?.isSameNode(row),
  );

function textOf(el, ready) {
  if (!el.firstElementChild && !shadowOf(el) && !el.matches(FIELDS))
    return isVisible(el) && !isMasked(el) ? tidy(el.textContent) : "";
  const { blocks } = new Transcript(el, ready);
  return tidy(
    blocks
      .flat(2)
      .filter((part) => typeof part === "string")
      .join(" "),
  );
}

/** A cell that spans columns is followed by empty ones, so that the rest keep their places. */
const spanned = (cell, ready) => [textOf(cell, ready), ...Array((cell.colSpan ?? 1) - 1).fill("")];

/** What reading an element means: all of its editor, its table, or the list that it scrolls in. */
function subjectOfReading(el) {
  const editor = closest(el, EDITOR_ROOTS);
  if (editor || el.matches(FIELDS) || el.isContentEditable) return editor ?? el;
  const grid = closest(el, GRIDS) ?? gridOf(el);
  if (grid || records.get(el)?.role === "region") return grid ?? el;
  return closest(el, "[role=listbox], [role=tree], [role=list], [role=log]") ?? el;
}

function checkReadable(number) {
  const el = elementOf(number);
  if (!el?.isConnected) throw new Refusal("has been removed from the page");
  if (isSecret(el)) throw new Refusal("is a password field, which cannot be read");
}

async function read(number, milliseconds) {
  canAskListeners();
  const top = number === null ? document.documentElement : subjectOfReading(elementOf(number));
  const harvest = new Harvest(performance.now() + milliseconds);
  try {
    const ready = top ? await harvest.all(top) : null;
    const blocks = top ? new Transcript(top, ready).blocks : [];
    // Some libraries keep the headings in a table of their own.
    const headings = top?.localName === "table" ? headingsOf(top) : [];
    if (headings.length && !top.contains(headings[0]) && Array.isArray(blocks[0]))
      blocks[0].unshift(headings.map((cell) => textOf(cell)));
    return toJson({ blocks, isCut: harvest.isCut });
  } finally {
    forget();
  }
}
