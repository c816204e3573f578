// The address holds the whole state. Controls only change it, and the page is drawn from it.
// These scripts are joined into one module, in the order that page.py gives.

const redraws = [];
let state = {};

function readAddress() {
  const text = location.hash.slice(1);
  // A nodule's id alone is short for its place in the browser.
  return /^N-\w*$/i.test(text) ? { view: "nodules", nodule: text } : Object.fromEntries(new URLSearchParams(text));
}

// The address with these changes. An empty value drops its key.
function addressWith(changes) {
  const kept = Object.entries({ ...state, ...changes }).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(kept).toString().replaceAll("%2F", "/")}`;
}

// Small steps, such as a typed letter or the next slice, replace each other in the history.
function change(changes, { isSmall = false } = {}) {
  const address = addressWith(changes);
  if (address !== location.hash) history[isSmall ? "replaceState" : "pushState"](null, "", address);
  redraw(false);
}

// `isArrival` is for a link, a reload or Back, after which the page may scroll to what was asked for.
function redraw(isArrival) {
  const before = state;
  state = readAddress();
  for (const draw of redraws) draw(isArrival, before);
}

function start() {
  window.addEventListener("hashchange", () => redraw(true));
  d3.selectAll("form").on("submit", (event) => event.preventDefault());
  redraw(true);
}
