// Asks the browser's PDF viewer for its file and for where its pages are. It runs among the
// viewer's own scripts. Places are in fractions of the viewer's frame.
((viewer) => ({
  layout() {
    if (viewer?.loadState_ !== "success") return null;
    const { viewport } = viewer;
    const area = viewer.shadowRoot.querySelector("#plugin").getBoundingClientRect();
    const scaled = (numbers) => numbers.map((n, i) => n / (i % 2 ? innerHeight : innerWidth));
    const count = viewer.documentDimensions.pageDimensions.length;
    const pages = Array.from({ length: count }, (_, n) => [n, viewport.getPageScreenRect(n)]);
    return {
      count,
      turns: viewport.getClockwiseRotations(),
      area: scaled([area.left, area.top, area.right, area.bottom]),
      shown: pages
        .filter(([, { y, height }]) => y < area.height && y + height > 0)
        .map(([number, { x, y, width, height }]) => ({
          number,
          place: scaled([area.left + x, area.top + y, width, height]),
        })),
    };
  },

  // The file as it was loaded, so that nothing is requested a second time. A block is 16 MB.
  async content() {
    const block = await viewer.currentController.getSaveDataBlock("ORIGINAL", 0, 0);
    viewer.currentController.releaseSaveInBlockBuffers();
    const bytes = new Uint8Array(block.dataToSave);
    return bytes.length === block.totalFileSize ? bytes.toBase64() : null;
  },
}))(document.querySelector("pdf-viewer"))
