// A live desktop inside an element, whose data-state says what is wrong, if anything.

import RFB from "../novnc/core/rfb.js";

export function showDesktop(place, path) {
  const address = new URL(path, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const screen = new RFB(place, address.href);
  Object.assign(screen, { scaleViewport: true, background: "transparent", qualityLevel: 8, showDotCursor: true });
  screen.addEventListener("connect", () => {
    const canvas = place.querySelector("canvas");
    place.style.setProperty("--shape", canvas.width / canvas.height);
    canvas.ariaLabel = "The desktop";
    canvas.role = "application";
    place.dataset.state = "";
  });
  screen.addEventListener("disconnect", () => (place.dataset.state = "The desktop is not connected."));
  return screen;
}
