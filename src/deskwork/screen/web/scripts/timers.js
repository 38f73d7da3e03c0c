// Counts the timers that an action started, so that waiting can end as soon as they have fired.
// It runs among the page's own scripts, before them where it can.
(() => {
  if (window.__deskworkTimers) return;
  // A later timer is a time-out or a poll, not the page's answer to the action.
  const LONGEST_MS = 1000;
  // An interval this short is taken for an animation, and is awaited until it is cleared.
  const ANIMATION_MS = 120;
  const { apply } = Reflect;
  const originals = {};
  let awaited = Object.create(null);
  let action = 0;
  // The action behind the running timer. A clock that winds itself up never joins a newer one.
  let cause = null;

  function wrap(name, call) {
    originals[name] = window[name];
    window[name] = new Proxy(window[name], { apply: call });
  }

  const starter = (repeats) => (start, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(start, self, args);
    const delay = +args[1] || 0;
    const origin = cause ?? action;
    args[0] = function () {
      if (!repeats || delay > ANIMATION_MS) delete awaited[id];
      cause = origin;
      try {
        return apply(callback, this, arguments);
      } finally {
        cause = null;
      }
    };
    const id = apply(start, self, args);
    if (origin === action && delay <= LONGEST_MS) awaited[id] = true;
    return id;
  };

  function clear(stop, self, args) {
    if (typeof args[0] === "number") delete awaited[args[0]];
    return apply(stop, self, args);
  }

  wrap("setTimeout", starter(false));
  wrap("setInterval", starter(true));
  wrap("clearTimeout", clear);
  wrap("clearInterval", clear);

  const value = {
    mark() {
      action++;
      awaited = Object.create(null);
    },
    arePending() {
      for (const _ in awaited) return true;
      return false;
    },
    remove() {
      Object.assign(window, originals);
      delete window.__deskworkTimers;
    },
  };
  Object.defineProperty(window, "__deskworkTimers", { value, configurable: true });
})();
