// One card for each episode at work: its live desktop, or else its last screenshot.

const POLL_MS = 500;
const [wall, others, over, blank] = ["wall", "others", "over", "episode"].map((id) => document.getElementById(id));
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
  showDesktop(place, `${wall.dataset.root}/watch/screens/${episode.name}`).viewOnly = true;
  return card;
}

async function show({ shown, others: count }) {
  const now = new Map(shown.map((episode) => [`${episode.name} ${episode.attempt}`, episode]));
  for (const [key, card] of cards) {
    if (!now.has(key)) {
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
    const address = `${wall.dataset.episodes}/${episode.name}/${episode.steps}.jpg`;
    if (picture && picture.getAttribute("src") !== address) picture.src = address;
  }
  others.textContent = !now.size ? "Starting…" : count ? `${count} more under way.` : "";
}

for (;;) {
  const response = await fetch(`${wall.dataset.root}/watch/episodes`).catch(() => null);
  if (!response?.ok) break;
  await show(await response.json());
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
for (const id of ["heading", "wall", "others"]) document.getElementById(id).hidden = true;
over.hidden = false;
