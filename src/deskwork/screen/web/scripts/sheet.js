// The rows that show while a virtual grid is scrolled, put together as one table.

const contentIn = (row) => row.textContent + valuesIn(row);

/** Cells by row and column: by their ARIA indexes, or else by their places in the content. */
class Sheet {
  #rows = new Map();
  // By their text, the keys of the rows that were last taken, and how far they were from their places.
  #last = new Map();
  #drift = 0;
  #pinned = [];
  #columns = [];
  // The same rows by `aria-colindex`, until a cell lacks it or two cells claim the same.
  #indexed = new Map();
  #down;
  #across;

  constructor(down, across) {
    [this.#down, this.#across] = [down, across];
  }

  /** Returns whether the rows have all their columns, so that there is no need to scroll across. */
  take(rows) {
    let isWhole = true;
    // A list that guesses the heights of its rows shifts them as it learns better.
    const anchor = this.#anchorIn(rows);
    if (anchor) this.#drift = this.#last.get(contentIn(anchor)) - this.#placeOf(anchor);
    this.#last = new Map();
    for (const row of rows.filter((el) => heightOf(rectOf(el)) > 0)) {
      const isRow = row.matches(ROWS);
      const cells = (isRow ? cellsOf(row) : [row]).map((cell) => [cell, textOf(cell)]);
      if (!cells.length || (!isRow && !cells[0][1])) continue;
      const key = this.#rowKey(row, cells);
      const known = this.#rows.get(key) ?? new Map();
      this.#rows.set(key, known);
      for (const [cell, text] of cells) {
        this.#index(key, attr(cell, "aria-colindex"), text);
        const column = this.#columnKey(cell);
        if (!known.get(column)) known.set(column, text);
      }
      const width = cells.reduce((sum, [cell]) => sum + widthOf(rectOf(cell)), 0);
      if (this.#across?.contains(row) && width < this.#across.scrollWidth - 20) isWhole = false;
    }
    return isWhole;
  }

  #index(key, column, text) {
    const known = this.#indexed?.get(key) ?? new Map();
    const before = known.get(+column);
    if (!column || (before && text && before !== text)) this.#indexed = null;
    this.#indexed?.set(key, known.set(+column, before || text));
  }

  #rowKey(row, cells) {
    const isHeading = cells.every(([cell]) => cell.matches("thead *, [role=columnheader]"));
    const [index, { top }] = [attr(row, "aria-rowindex"), rectOf(row)];
    if (isHeading) return index ? index - 1e9 : Math.round(top / 8) - 1e9;
    if (index) return +index;
    const place = this.#placeOf(row) + this.#drift;
    let key;
    for (let off = 0; key === undefined && off < heightOf(rectOf(row)) / 2; off++)
      key = [place - off, place + off].find((near) => this.#rows.has(near));
    key ??= place;
    // Rows that read alike cannot be told apart by it.
    this.#last.set(contentIn(row), this.#last.has(contentIn(row)) ? null : key);
    return key;
  }

  #placeOf(row) {
    const top = this.#down === document.scrollingElement ? 0 : rectOf(this.#down).top;
    return Math.round(rectOf(row).top - top + this.#down.scrollTop);
  }

  /** A row in sight that was also there before the scroll. */
  #anchorIn(rows) {
    const alike = Map.groupBy(rows, contentIn);
    const known = rows.filter((row) => typeof this.#last.get(contentIn(row)) === "number");
    return known.findLast(
      (row) => alike.get(contentIn(row)).length === 1 && styleOf(row).position !== "sticky",
    );
  }

  /** Whether these rows are sure to go on from those that were taken, with none between. */
  continuesWith(rows) {
    return !this.#last.size || Boolean(this.#anchorIn(rows));
  }

  /** Notes where the cells lie that `nudge`, a small scroll across, does not move. */
  async findPinned(rowsNow, nudge) {
    const edges = (cell) => `${Math.round(rectOf(cell).left)} ${Math.round(rectOf(cell).right)}`;
    const cells = rowsNow().flatMap(cellsOf);
    const before = cells.map(edges);
    await nudge();
    const still = cells.filter((cell, i) => cell.isConnected && edges(cell) === before[i]);
    this.#pinned = still.map(rectOf);
  }

  #columnKey(cell) {
    const { left, right, top } = rectOf(cell);
    const [edge, way] = isRightToLeft(cell) ? [right, -1] : [left, 1];
    // The cells of a card lie one below the other.
    if (!this.#across)
      return way * Math.round(edge) + (top - rectOf(tableRowOf(cell) ?? cell).top) / 1e4;
    const isPinned = this.#pinned.some(
      (at) => Math.abs(at.left - left) + Math.abs(at.right - right) < 2,
    );
    const view = rectOf(this.#across);
    const isAtEnd = isPinned && way * (left + right) > way * (view.left + view.right);
    const place = way * (edge + (isPinned ? 0 : this.#across.scrollLeft)) + (isAtEnd ? 1e7 : 0);
    const known = this.#columns.find((key) => Math.abs(key - place) < 3);
    return known ?? (this.#columns.push(place), place);
  }

  table() {
    const byKey = (map) => [...map].sort(([a], [b]) => a - b).map(([, value]) => value);
    return byKey(this.#indexed ?? this.#rows).map(byKey);
  }
}
