// Pages report what happened to them with hit(), and tests read the top page's `hits`.
window.hits = [];
window.hit = (what) => (window === top ? hits.push(what) : top.postMessage({ hit: what }, "*"));
addEventListener("message", ({ data }) => data.hit && hits.push(data.hit));
window.$ = (id) => document.getElementById(id);
// The same server under another name is another site, which gets a process of its own.
window.otherSite = `http://${location.hostname === "localhost" ? "127.0.0.1" : "localhost"}:${location.port}`;
