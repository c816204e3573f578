// Showing one view at a time.

const views = [...document.querySelectorAll(".view")];
let shownView;

redraws.push(() => {
  const view = views.find((each) => each.dataset.view === state.view) ?? views[0];
  if (state.view && view.dataset.view !== state.view) tell("This report has no such view.");
  if (view === shownView) return;
  const isFirst = !shownView;
  shownView = view;
  for (const each of views) each.hidden = each !== view;
  d3.selectAll("#menu a").attr("aria-current", (_, at, links) => (links[at].dataset.subject === view.dataset.subject ? "page" : null));
  fitTables(view);
  // The link that was followed is now hidden, so the keyboard needs a new place.
  if (!isFirst) view.querySelector("h1").focus({ preventScroll: true });
  if (!isFirst && !isGoingBack) window.scrollTo(0, 0);
});

// Going back, the browser restores the scroll itself.
let isGoingBack = true;
document.addEventListener("click", ({ target }) => (isGoingBack = !target.closest("a[href^='#']")));
redraws.push(() => (isGoingBack = true));
window.addEventListener("resize", () => fitTables(shownView));
