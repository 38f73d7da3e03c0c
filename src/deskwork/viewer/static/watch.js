// One card for each episode at work: its live desktop, or else its last screenshot.

const POLL_MS = 500;
const RETRY_MS = 2000;
const [wall, others, blank] = ["wall", "others", "episode"].map((id) => document.getElementById(id));
const cards = new Map();

async function addCard(episode) {
  const card = blank.content.firstElementChild.cloneNode(true);
  const place = card.querySelector(".desktop");
  card.querySelector("a").href = `${wall.dataset.episodes}/${episode.name}?step=end`;
  wall.append(card);
  if (!episode.has_desktop) {
    place.dataset.state = "";
    // One that was asked for before it was written is asked for again.
    const onerror = ({ target }) => target.removeAttribute("src");
    place.append(Object.assign(new Image(), { alt: "The last screenshot", onerror }));
    return card;
  }
  const { showDesktop } = await import("./desktop.js");
  const screen = showDesktop(place, `${wall.dataset.root}/watch/screens/${episode.name}`);
  screen.viewOnly = true;
  // If its episode is still at work by then, it gets a new card.
  screen.addEventListener("disconnect", () => setTimeout(() => (card.dataset.lost = "yes"), RETRY_MS));
  return card;
}

async function show({ shown, others: count }) {
  const now = new Map(shown.map((episode) => [`${episode.name} ${episode.attempt}`, episode]));
  for (const [key, card] of cards) {
    if (!now.has(key) || card.dataset.lost) {
      card.remove();
      cards.delete(key);
    }
  }
  for (const [key, episode] of now) {
    if (!cards.has(key)) cards.set(key, await addCard(episode));
    const card = cards.get(key);
    for (const part of card.querySelectorAll("[data-words]")) {
      const words = episode.words[part.dataset.words];
      if (part.textContent !== words) part.textContent = words;
    }
    const picture = card.querySelector(".desktop > img");
    const address = `${wall.dataset.episodes}/${episode.name}/${episode.picture}`;
    if (picture && picture.getAttribute("src") !== address) picture.src = address;
  }
  others.textContent = !now.size ? "Starting…" : count ? `${count} more under way.` : "";
}

// viewer.js hears of the run's end, and sets this.
const hasEnded = () => "ended" in document.body.dataset;

while (!hasEnded()) {
  try {
    await show(await (await fetch(`${wall.dataset.root}/watch/episodes`)).json());
  } catch {
    others.textContent = "The run is not answering. Unless it was killed, this page will reconnect.";
  }
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
wall.replaceChildren();
