// The nodule browser: its controls, and drawing its parts from the address.

const filters = document.getElementById("filters").elements;
const NO_FILTERS = Object.fromEntries(Object.keys(FILTERS).map((key) => [key, null]));
let browsed = {};

redraws.push((isArrival, before) => {
  if (state.view !== "nodules") return;
  const context = chosenContext();
  const rows = context.model === browsed.context?.model ? browsed.rows : context.dataset.nodules.map((_, place) => rowOf(context, place));
  const list = filtered(rows, context.model);
  const chosen = state.nodule ? rows[context.dataset.places.get(state.nodule.toLowerCase())] : list.listed[0];
  showFilters(context);
  showNodule(context, chosen, list.listed.includes(chosen));
  showTree(context, chosen, rows);
  browsed = { context, rows, chosen, listed: list.listed, ...showList(context, list, chosen) };
  if (isArrival) scrollToAsked(before);
});

function showFilters({ experiment, dataset, model }) {
  const orAny = (names) => [["", "any"], ...names.map((name) => [name, name])];
  d3.select("#nodules-view h1").text(`Nodules of experiment ${experiment.name}, which predicts ${words(experiment.rating)}`);
  d3.select("#error-name").text(experiment.error);
  fill(filters.experiment, DATA.experiments.map(({ name }) => [name, name]), experiment.name);
  fill(filters.model, experiment.models.map(({ name, label }) => [name, label]), model.name);
  fill(filters.readers, orAny(experiment.calls), state.readers);
  fill(filters.call, orAny(experiment.calls), state.call);
  fill(filters.diagnosis, orAny(d3.sort(new Set(dataset.nodules.map(({ diagnosis }) => diagnosis).filter(Boolean)))), state.diagnosis);
  for (const control of [filters.scope, ...document.querySelectorAll("#filters input")]) {
    // Setting it while "1." is being typed would drop the point.
    if (control.value !== (state[control.name] ?? "")) control.value = state[control.name] ?? "";
  }
}

function scrollToAsked(before) {
  if (state.at === "tree") {
    document.querySelector("#tree h2").focus();
    document.querySelector("#tree .on-path > .leaf")?.scrollIntoView({ block: "center" });
  } else if (state.leaf && state.leaf !== before.leaf) reveal("count");
  else if (state.nodule && (state.nodule !== before.nodule || before.at)) reveal("viewer");
  else if (!state.nodule && Object.keys(FILTERS).some((key) => state[key])) reveal("count");
}

const reveal = (id) => {
  const element = document.getElementById(id);
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) element.closest("#list, #detail").scrollIntoView();
};

// The address always names the experiment, so that a link means the same when others are added.
const browse = (changes, options) => change({ experiment: browsed.context.experiment.name, at: null, ...changes }, options);

function choose(row, options) {
  browse({ nodule: row.nodule.id, slice: null, hide: null, page: null }, options);
  document.querySelector("#nodules .chosen button").focus({ preventScroll: !options });
}

d3.select("#filters").on("input", ({ target: { name, value, type } }) => {
  const changes = { [name]: value, page: null };
  if (name === "model" || name === "experiment") Object.assign(changes, { leaf: null, fold: null, nodule: browsed.chosen?.nodule.id });
  if (name === "experiment") {
    const other = DATA.experiments.find((each) => each.name === value);
    Object.assign(changes, { model: null, readers: null, call: null });
    if (other.dataset !== browsed.context.experiment.dataset) Object.assign(changes, NO_FILTERS, { nodule: null, slice: null, hide: null });
  }
  browse(changes, { isSmall: type !== "select-one" && name in state });
});
filters.clear.addEventListener("click", () => browse({ ...NO_FILTERS, page: null }));

d3.select("#nodules tbody").on("click", ({ target, detail }) => {
  const row = target.closest("tr") && d3.select(target.closest("tr")).datum();
  const isSelecting = detail > 0 && !getSelection().isCollapsed;
  if (!row || isSelecting) return;
  choose(row);
  if (detail > 0) reveal("viewer");
}).on("keydown", (event) => {
  const [rows, slices] = [{ ArrowUp: -1, ArrowDown: 1 }[event.key], { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (event.altKey || !(rows || slices)) return;
  event.preventDefault();
  const next = browsed.listed[browsed.listed.indexOf(d3.select(event.target.closest("tr")).datum()) + rows];
  if (next) choose(next, { isSmall: true });
  if (slices && browsed.chosen) turnSlices(slices);
});

d3.select("#previous").on("click", () => browse({ page: Math.max(browsed.page - 1, 1) }));
d3.select("#next").on("click", () => browse({ page: Math.min(browsed.page + 1, browsed.last) }));
d3.select("#copy-list").on("click", () => copyRows(listAsRows(browsed.context, browsed.listed)));
d3.select("#save-list").on("click", () => {
  const { experiment, model } = browsed.context;
  saveRows(listAsRows(browsed.context, browsed.listed), `${experiment.name}-${model.name}-nodules.csv`);
});
d3.selectAll(".tabs [data-experiment]").property("hidden", (_, at, links) => !DATA.experiments.some(({ name }) => name === links[at].dataset.experiment));
