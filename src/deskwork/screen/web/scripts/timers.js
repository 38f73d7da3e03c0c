// Counts the timers, animation frames and worker jobs that an action started, so that waiting can
// end as soon as they are done. It runs among the page's own scripts, before them where it can.
(() => {
  if (window.__deskworkTimers) return;
  // A later timer is a time-out or a poll, not the page's answer to the action.
  const LONGEST_MS = 1000;
  // An interval this short is taken for an animation, and is awaited until it is cleared.
  const ANIMATION_MS = 120;
  // A worker need not answer, so it is awaited only this long.
  const WORKER_MS = 400;
  const { apply } = Reflect;
  const { create } = Object;
  const { setTimeout, queueMicrotask } = window;
  const undo = [];
  let awaited = create(null);
  let action = 0;
  // The action behind the running callback. A clock that winds itself up never joins a newer one.
  let cause = null;
  const forgetCause = () => (cause = null);

  function wrap(owner, name, call) {
    const original = owner[name];
    const wrapper = (owner[name] = new Proxy(original, { apply: call }));
    undo.push(() => owner[name] === wrapper && (owner[name] = original));
  }

  function track(kind, starter, stopper, repeats = false) {
    wrap(window, starter, (start, self, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(start, self, args);
      const delay = (kind === "timer" && +args[1]) || 0;
      const origin = cause ?? action;
      args[0] = function () {
        if (!repeats || delay > ANIMATION_MS) delete awaited[kind + id];
        cause = origin;
        try {
          return apply(callback, this, arguments);
        } finally {
          // Not at once, so that a loop that awaits a sleep keeps its cause too.
          queueMicrotask(forgetCause);
        }
      };
      const id = apply(start, self, args);
      if (origin === action && delay <= LONGEST_MS) awaited[kind + id] = true;
      return id;
    });
    wrap(window, stopper, (stop, self, args) => {
      if (typeof args[0] === "number") delete awaited[kind + args[0]];
      return apply(stop, self, args);
    });
  }

  track("timer", "setTimeout", "clearTimeout");
  track("timer", "setInterval", "clearInterval", true);
  track("frame", "requestAnimationFrame", "cancelAnimationFrame");
  track("idle", "requestIdleCallback", "cancelIdleCallback");

  wrap(Worker.prototype, "postMessage", (post, worker, args) => {
    apply(post, worker, args);
    if ((cause ?? action) !== action) return;
    const finish = () => delete awaited[key];
    const key = `worker${setTimeout(finish, WORKER_MS)}`;
    awaited[key] = true;
    worker.addEventListener("message", finish, { once: true });
  });

  const value = {
    mark() {
      action++;
      awaited = create(null);
    },
    arePending() {
      for (const _ in awaited) return true;
      return false;
    },
    remove() {
      undo.reverse().forEach((restore) => restore());
      delete window.__deskworkTimers;
    },
  };
  Object.defineProperty(window, "__deskworkTimers", { value, configurable: true });
})();
