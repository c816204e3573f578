// The table of nodules and its filters. It tells nodule.js and tree.js what to show.

const filters = document.getElementById("filters").elements;
const treeControls = document.getElementById("tree-controls").elements;
let dataset, experiment, model, chosen;

const numberColumn = (title, data, digits) => ({
  title,
  data,
  type: "num",
  orderSequence: ["desc", "asc"],
  render: (value, use) => (use === "display" ? (value?.toFixed(digits) ?? "") : (value ?? -1)),
});
const textColumn = (title, data) => ({ title, data, type: "string", render: DataTable.render.text() });

const table = new DataTable("#nodules", {
  columns: [
    {
      ...textColumn("Nodule", "nodule.id"),
      createdCell: (cell, id) => d3.select(cell).html("").append("button").attr("type", "button").text(id),
    },
    textColumn("Patient", "nodule.patient"),
    numberColumn("mm", "nodule.diameter", 1),
    numberColumn("Spread", "spread", 2),
    numberColumn("Dissenters", "nodule.dissent", 0),
    numberColumn("Error", "error", 3),
    textColumn("Diagnosis", "nodule.diagnosis"),
  ],
  order: [[5, "desc"]],
  pageLength: 20,
  autoWidth: false,
  layout: { topStart: null, topEnd: null, bottomEnd: { paging: { numbers: false } } },
  language: { entries: { _: "nodules", 1: "nodule" }, zeroRecords: "None. Is it among all nodules, under Show?" },
  rowCallback: (element, row) => element.classList.toggle("chosen", row === chosen),
});

function fill(select, options) {
  d3.select(select).selectAll("option").data(options).join("option")
    .attr("value", ([value]) => value).text(([, label]) => label);
}

function chooseExperiment() {
  experiment = DATA.experiments[filters.experiment.value];
  dataset = DATA.datasets[experiment.dataset];
  const diagnoses = d3.sort(new Set(dataset.nodules.map(({ diagnosis }) => diagnosis).filter(Boolean)));
  fill(filters.diagnosis, [["", "any or none"], ...diagnoses.map((name) => [name, name])]);
  fill(filters.model, experiment.models.map(({ name }, at) => [at, name]));
  filters.model.value = experiment.models.findIndex(({ name }) => name === experiment.lead);
  d3.select("#error-name").text(experiment.error);
  chooseModel();
}

function chooseModel() {
  model = experiment.models[filters.model.value];
  const places = new Map(experiment.nodules.map((index, at) => [index, at]));
  const rows = dataset.nodules.map((nodule, index) => {
    const at = places.get(index);
    return {
      nodule,
      spread: dataset.spreads[experiment.rating]?.[index] ?? null,
      shares: experiment.shares[at],
      fold: experiment.folds[at],
      predicted: model.predicted[at],
      error: model.errors[at] ?? null,
      path: model.paths?.[at],
    };
  });
  const label = (fold) => (fold === "0" ? "on all folds, as in Figure 3" : `without fold ${fold}`);
  fill(treeControls.fold, Object.keys(model.trees ?? {}).map((fold) => [fold, label(fold)]));
  table.clear().rows.add(rows);
  filter();
}

function filter() {
  const text = filters.text.value.trim().toLowerCase();
  const [scope, diagnosis] = [filters.scope.value, filters.diagnosis.value];
  const limits = [
    [filters.smallest, (row) => row.nodule.diameter, 1],
    [filters.largest, (row) => row.nodule.diameter, -1],
    [filters.spread, (row) => row.spread, 1],
    [filters.dissent, (row) => row.nodule.dissent, 1],
    [filters.error, (row) => row.error, 1],
  ].filter(([input]) => input.value !== "").map(([input, ...rest]) => [input.valueAsNumber, ...rest]);
  table.search.fixed("filters", (_, row) =>
    (scope === "all" || row.predicted !== undefined) &&
    (!diagnosis || row.nodule.diagnosis === diagnosis) &&
    `${row.nodule.id} ${row.nodule.patient}`.toLowerCase().includes(text) &&
    limits.every(([limit, of, sign]) => of(row) !== null && sign * of(row) >= sign * limit),
  ).draw();
  choose(table.rows({ page: "current" }).data()[0]);
}

function choose(row) {
  if (row && row === chosen) return;
  chosen = row;
  d3.selectAll("#nodules tbody tr").classed("chosen", function () {
    return row !== undefined && table.row(this).data() === row;
  });
  showNodule(row, dataset, experiment, model);
  treeControls.fold.value = row?.path ? row.fold : 0;
  drawTree();
}

function clearFilters() {
  d3.selectAll("#filters input, #filters [name=diagnosis]").property("value", "");
  filter();
}

const listed = () => table.rows({ search: "applied" }).data().toArray();
const linked = (nodule) => `#${nodule.id}`.toLowerCase() === location.hash.toLowerCase();

// Choose a listed row, give it the keyboard, and put it in the address.
function goTo(row) {
  table.page(Math.floor(listed().indexOf(row) / table.page.len())).draw("page");
  choose(row);
  document.querySelector("#nodules .chosen button").focus();
  history.replaceState(null, "", `#${row.nodule.id}`);
}

// report.html#ID opens at that nodule. Filters are lifted only if they hide it.
function followLink() {
  const owner = DATA.experiments.findIndex((each) => DATA.datasets[each.dataset].nodules.some(linked));
  if (owner >= 0 && !dataset.nodules.some(linked)) {
    filters.experiment.value = owner;
    chooseExperiment();
  }
  const row = table.rows().data().toArray().find(({ nodule }) => linked(nodule));
  if (!row && !/^#N-/i.test(location.hash)) return;
  if (row && !listed().includes(row)) {
    if (row.predicted === undefined) filters.scope.value = "all";
    clearFilters();
  }
  if (row) goTo(row);
  else {
    choose(undefined);
    d3.select("#detail p").text("This report has no nodule with the id in that link.");
  }
  document.getElementById("browser").scrollIntoView();
}

const drawTree = () => showTree(model, Number(treeControls.fold.value), chosen);
const openAll = (isOpen) => d3.selectAll("#tree-view details details").property("open", isOpen);

d3.select("#nodules tbody").on("click", (event) => {
  const row = table.row(event.target.closest("tr")).data();
  if (!row) return;
  goTo(row);
  // On a narrow screen, the nodule is shown below the table.
  const detail = document.getElementById("detail");
  if (detail.getBoundingClientRect().top > event.currentTarget.getBoundingClientRect().bottom) detail.scrollIntoView();
});
d3.select("#nodules tbody").on("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = listed();
  const next = rows[rows.indexOf(table.row(event.target.closest("tr")).data()) + step];
  if (next) goTo(next);
});
window.addEventListener("hashchange", followLink);
filters.clear.addEventListener("click", clearFilters);
d3.selectAll("form").on("submit", (event) => event.preventDefault());
d3.select("#filters").on("input", ({ target }) => (({ experiment: chooseExperiment, model: chooseModel })[target.name] ?? filter)());
treeControls.fold.addEventListener("input", drawTree);
treeControls.expand.addEventListener("click", () => openAll(true));
treeControls.collapse.addEventListener("click", () => openAll(false));

fill(filters.experiment, DATA.experiments.map(({ name }, at) => [at, name]));
chooseExperiment();
followLink();
