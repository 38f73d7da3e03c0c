// Tells the look what an element listens for. It runs among the page's own scripts, because
// listeners and framework properties cannot be seen from an isolated world. The look asks with an
// event and hears one word back, so a page that breaks this script loses hints and nothing more.
(channel, getEventListeners) => {
  const KINDS = [
    [
      "click",
      ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"],
    ],
    ["drop", ["drop"]],
    ["hover", ["mouseenter", "mouseover", "pointerenter"]],
  ];
  const REACT_PROPS = {
    click: "onClick",
    dblclick: "onDoubleClick",
    mousedown: "onMouseDown",
    mouseup: "onMouseUp",
    pointerdown: "onPointerDown",
    pointerup: "onPointerUp",
    contextmenu: "onContextMenu",
    drop: "onDrop",
    mouseenter: "onMouseEnter",
    mouseover: "onMouseOver",
    pointerenter: "onPointerEnter",
  };

  /** Whether an ancestor has a jQuery handler for clicks on a selector that `el` matches. */
  function isJQueryDelegate(el) {
    for (let at = el.parentNode; at; at = at.parentNode) {
      const handlers = window.jQuery._data(at, "events")?.click ?? [];
      if (
        handlers.some(
          ({ selector }) => selector && window.jQuery.find.matchesSelector(el, selector),
        )
      )
        return true;
    }
    return false;
  }

  function kindOf(el) {
    let props;
    for (const key in Object.getOwnPropertyDescriptors(el)) {
      // A React root listens for everything, on behalf of its descendants.
      if (/^_reactListening|^__reactContainer/.test(key)) return "none";
      if (/^__react(Props|EventHandlers)/.test(key)) props = el[key];
    }
    const listeners = getEventListeners(el);
    // Svelte and Solid keep delegated handlers on the element.
    const handles = (type) =>
      listeners[type] || props?.[REACT_PROPS[type]] || el[`__${type}`] || el[`$$${type}`];
    for (let i = 0; i < KINDS.length; i++) {
      const types = KINDS[i][1];
      for (let j = 0; j < types.length; j++) if (handles(types[j])) return KINDS[i][0];
    }
    return window.jQuery?._data && isJQueryDelegate(el) ? "click" : "none";
  }

  function reply(event) {
    let kind = "none";
    try {
      const el = event.composedPath()[0];
      if (el !== window) kind = kindOf(el);
    } catch {
      // The page has replaced something that this needs. Its error handlers must not hear of it.
    }
    window.dispatchEvent(new CustomEvent(`${channel}!`, { detail: kind }));
  }

  // Seen from outside a closed shadow root, an event comes from its host. So such roots listen too.
  const listenAt = (root) => root.addEventListener(`${channel}?`, reply, true);
  listenAt(window);
  return { listenAt };
}
