// Keeping a page up to date, and stepping through an episode. The server draws everything:
// this fetches the page again and swaps in the parts that have changed.

const POLL_MS = 2000;
const PLAY_MS = 1100;

const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const served = new Map();
let latestRequest = 0;

async function refresh() {
  const request = ++latestRequest;
  const response = await fetch(location.href, { cache: "no-store" }).catch(() => null);
  byId("offline").hidden = response !== null && response.status !== 403;
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const picture = page.querySelector("#screen image");
  if (picture) {
    // Loaded first, so that the screen does not flash between steps.
    const early = Object.assign(new Image(), { src: picture.getAttribute("href") });
    await early.decode().catch(() => {});
  }
  if (request !== latestRequest) return;
  for (const fresh of page.querySelectorAll("[data-swap]")) swap(byId(fresh.id), fresh);
  document.dispatchEvent(new Event("refreshed"));
}

function swap(part, fresh) {
  const html = fresh.innerHTML;
  if (served.get(part.id) === html) return;
  served.set(part.id, html);
  const ticked = [...part.querySelectorAll("input:checked")].map((box) => box.id);
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  part.replaceChildren(...fresh.childNodes);
  for (const id of ticked) byId(id)?.setAttribute("checked", "");
  for (const details of part.querySelectorAll("details[id]")) details.open = opened.has(details.id);
  part.dispatchEvent(new Event("swapped"));
  if (focused) {
    const alike = [...part.querySelectorAll(focused.localName)];
    alike.find((each) => each.id === focused.id && each.href === focused.href)?.focus({ preventScroll: true });
  }
}

// A prompt that was opened stays open from step to step.
const opened = new Set();
document.addEventListener("toggle", ({ target }) => opened[target.open ? "add" : "delete"](target.id), true);

async function poll() {
  for (;;) {
    await pause(POLL_MS);
    if (!document.hidden && document.querySelector("[data-live]")) await refresh().catch(() => {});
  }
}

function setUpComparing(button) {
  const count = () => (button.disabled = document.querySelectorAll("[name=run]:checked").length !== 2);
  for (const event of ["change", "refreshed"]) document.addEventListener(event, count);
  addEventListener("pageshow", count);
  count();
}

function setUpFilm(strip) {
  const shownStep = () => Number(document.querySelector("[data-step]")?.dataset.step ?? 1);
  let step = shownStep();
  let playing = null;

  function settle() {
    step = shownStep();
    [...strip.children].forEach((link, index) => (link.ariaCurrent = index + 1 === step ? "step" : null));
    const current = strip.children[step - 1];
    if (current) strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.clientWidth) / 2;
    const aim = document.querySelector(".tall .action circle, .tall .action .right");
    if (aim) {
      const screen = byId("screen");
      const below = aim.getBoundingClientRect().top - screen.getBoundingClientRect().top;
      screen.scrollTop += below - screen.clientHeight / 2;
    }
  }

  function go(number) {
    step = Math.max(1, Math.min(number, strip.children.length));
    // At the end of an episode that is still going, the page keeps to the end.
    history.replaceState(null, "", `?step=${step === strip.children.length ? "end" : step}`);
    return refresh();
  }

  function play(on) {
    clearInterval(playing);
    playing = on ? setInterval(() => (step < strip.children.length ? go(step + 1) : play(false)), PLAY_MS) : null;
    byId("play").ariaPressed = String(on);
    if (on && step === strip.children.length) go(1);
  }

  const keys = {
    ArrowLeft: () => go(step - 1),
    ArrowRight: () => go(step + 1),
    Home: () => go(1),
    End: () => go(Infinity),
    p: () => play(!playing),
    a: () => byId("show-action").click(),
    m: () => byId("show-marks").click(),
    j: () => byId("later")?.click(),
    k: () => byId("earlier")?.click(),
    u: () => byId("up").click(),
  };
  document.addEventListener("keydown", (event) => {
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
    event.preventDefault();
    act();
  });
  byId("back").addEventListener("click", keys.ArrowLeft);
  byId("forward").addEventListener("click", keys.ArrowRight);
  byId("play").addEventListener("click", keys.p);
  strip.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go([...strip.children].indexOf(link) + 1);
  });
  for (const id of ["step", "strip"]) byId(id).addEventListener("swapped", () => queueMicrotask(settle));
  for (const part of document.querySelectorAll("[data-swap]")) served.set(part.id, part.innerHTML);
  settle();
}

if (byId("compare")) setUpComparing(byId("compare"));
if (byId("strip")) setUpFilm(byId("strip"));
poll();
