// The list of nodules: filtered, sorted and paged as the address says.

const PAGE_LENGTH = 20;
const COLUMNS = [
  { key: "nodule_id", title: "Nodule", of: (row) => row.nodule.id },
  { key: "patient_id", title: "Patient", of: (row) => row.nodule.patient },
  { key: "diameter_mm", title: "mm", of: (row) => row.nodule.diameter, digits: 1 },
  { key: "spread", title: "Spread", of: (row) => row.spread, digits: 2 },
  { key: "dissenters", title: "Dissent", of: (row) => row.nodule.dissent, digits: 0 },
  { key: "error", title: "Error", of: (row) => row.error, digits: 3 },
  { key: "readers_call", title: "Readers", of: (row) => row.readersCall },
  { key: "model_call", title: "Model", of: (row) => row.call },
  { key: "diagnosis", title: "Diagnosis", of: (row) => row.nodule.diagnosis },
];
const atLeast = (of) => (row, limit) => of(row) !== null && of(row) >= Number(limit);
// By its key in the address, whether a row meets a filter's value.
const FILTERS = {
  text: (row, text) => `${row.nodule.id} ${row.nodule.patient}`.toLowerCase().includes(text.trim().toLowerCase()),
  readers: (row, call) => row.readersCall === call,
  call: (row, call) => row.call === call,
  diagnosis: (row, diagnosis) => row.nodule.diagnosis === diagnosis,
  smallest: atLeast((row) => row.nodule.diameter),
  largest: (row, limit) => row.nodule.diameter !== null && row.nodule.diameter <= Number(limit),
  spread: atLeast((row) => row.spread),
  dissent: atLeast((row) => row.nodule.dissent),
  error: atLeast((row) => row.error),
  leaf: (row, leaf, model) => `${leafOf(model, leaf.split(".")[0], row)}` === leaf.split(".")[1],
};

// `sort` is a column's key, after a minus if the largest come first.
function chosenOrder() {
  const sort = state.sort ?? "-error";
  return { column: COLUMNS.find(({ key }) => key === sort.replace(/^-/, "")) ?? COLUMNS[0], isFalling: sort.startsWith("-") };
}

// The rows to list, in order, and how many more would be listed among all nodules.
function filtered(rows, model) {
  const tests = Object.entries(FILTERS).filter(([key]) => state[key]);
  const meeting = rows.filter((row) => tests.every(([key, meets]) => meets(row, state[key], model)));
  const { column, isFalling } = chosenOrder();
  const compare = isFalling ? d3.descending : d3.ascending;
  const isBlank = (row) => (column.of(row) ?? "") === "";
  const listed = meeting.filter((row) => state.scope === "all" || row.predicted)
    .sort((a, b) => isBlank(a) - isBlank(b) || compare(column.of(a), column.of(b)) || 0);
  return { listed, others: meeting.length - listed.length };
}

// Draw a page, and return its number. Without one in the address, it is the chosen nodule's.
function showList({ experiment, model }, { listed, others }, chosen) {
  const last = Math.max(Math.ceil(listed.length / PAGE_LENGTH), 1);
  const own = Math.floor(Math.max(listed.indexOf(chosen), 0) / PAGE_LENGTH) + 1;
  const page = Math.min(Math.max(parseInt(state.page) || own, 1), last);
  const [first, { column, isFalling }] = [(page - 1) * PAGE_LENGTH, chosenOrder()];
  const rows = listed.slice(first, first + PAGE_LENGTH);

  d3.selectAll("#nodules th").attr("aria-sort", (each) => (each !== column ? null : isFalling ? "descending" : "ascending"));
  // Rows that stay keep their elements, and so any selection and the keyboard's place.
  const lines = d3.select("#nodules tbody").selectAll("tr").data(rows, (row) => row.nodule.id).join("tr").classed("chosen", (row) => row === chosen);
  lines.selectAll("td").data((row) => COLUMNS.map(({ of, digits }) => (digits === undefined ? of(row) : (of(row)?.toFixed(digits) ?? ""))))
    .join("td").classed("right", (_, at) => "digits" in COLUMNS[at])
    .each(function (text, at) {
      if (this.textContent !== text) (at ? d3.select(this) : d3.select(this).append("button").attr("type", "button")).text(text);
    });
  fitTables(document.getElementById("list"));

  const range = rows.length ? `${first + 1} to ${first + rows.length} of ` : "";
  const leaf = state.leaf ? `, in one leaf of the tree fitted ${foldName(state.leaf.split(".")[0])}` : "";
  const count = d3.select("#count").text(`${range}${counted(listed.length, "nodule")}${leaf}. `);
  if (others) {
    count.append("a").attr("href", addressWith({ scope: "all", page: null })).text(`Show ${others.toLocaleString("en")} more`);
    count.append("span").text(` that ${model.label} did not predict in ${experiment.name}.`);
  }
  d3.select("#previous").attr("aria-disabled", page === 1);
  d3.select("#next").attr("aria-disabled", page === last);
  return { page, last };
}

// Every listed nodule, with the readers' and the model's shares.
function listAsRows({ experiment: { levels } }, listed) {
  const shares = (values) => levels.map((_, at) => values?.[at] ?? "");
  const titles = ["readers_p", "p"].flatMap((start) => levels.map((_, at) => `${start}${at + 1}`));
  const cells = (row) => [...COLUMNS.map(({ of }) => of(row) ?? ""), ...shares(row.shares), ...shares(row.predicted)];
  return [[...COLUMNS.map(({ key }) => key), ...titles], ...listed.map(cells)];
}

d3.select("#nodules thead tr").selectAll("th").data(COLUMNS).join("th").classed("right", (column) => "digits" in column)
  .append("button").attr("type", "button").text(({ title }) => title)
  .on("click", (_, column) => {
    const now = chosenOrder();
    const isFalling = column === now.column ? !now.isFalling : "digits" in column;
    change({ sort: (isFalling ? "-" : "") + column.key, page: 1 });
  });
