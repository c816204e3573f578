// What the nodule browser carries, and the part of it that the address chooses.

function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// Read what viewer_data.py packs. Each line's `points` are rows and columns in turn, in half pixels.
function unpackLines(buffer) {
  const [count] = new Uint32Array(buffer, 0, 1);
  const heads = new Uint16Array(buffer, 4, 4 * count);
  const points = new Int16Array(buffer, 4 + 8 * count);
  for (let at = 2; at < points.length; at++) points[at] += points[at - 2];
  let end = 0;
  return d3.range(0, 4 * count, 4).map((at) => ({
    reader: heads[at],
    slice: heads[at + 1],
    isHole: heads[at + 2] > 0,
    points: points.subarray(end, (end += 2 * heads[at + 3])),
  }));
}

const DATA = await unpacked(document.getElementById("data").textContent).json();
for (const dataset of Object.values(DATA.datasets)) {
  dataset.lines = unpackLines(await unpacked(dataset.lines).arrayBuffer());
  dataset.places = new Map(dataset.nodules.map(({ id }, at) => [id.toLowerCase(), at]));
}
for (const cohort of DATA.experiments.flatMap(({ cohorts }) => cohorts)) {
  cohort.places = new Map(cohort.nodules.map((place, at) => [place, at]));
}

// The experiment, data set and model that the address names, or else their defaults.
function chosenContext() {
  const holdsNodule = (each) => DATA.datasets[each.dataset].places.has(state.nodule?.toLowerCase());
  const experiment = DATA.experiments.find(({ name }) => name === state.experiment) ?? DATA.experiments.find(holdsNodule) ?? DATA.experiments[0];
  const named = (name) => experiment.models.find((each) => each.name === name);
  return { experiment, dataset: DATA.datasets[experiment.dataset], model: named(state.model) ?? named(experiment.lead) };
}

// All that is known of the data set's nodule at `place`, and what one model made of it.
function rowOf({ experiment, dataset, model }, place) {
  const cohort = experiment.cohorts[model.cohort];
  const at = cohort.places.get(place);
  return {
    place,
    nodule: dataset.nodules[place],
    spread: dataset.spreads[experiment.rating]?.[place] ?? null,
    shares: cohort.shares[at],
    readersCall: experiment.calls[cohort.calls[at]] ?? "",
    fold: cohort.folds?.[at],
    predicted: model.shares[at],
    call: experiment.calls[model.calls[at]] ?? "",
    error: model.errors[at] ?? null,
    leaves: model.leaves?.[at], // in each of the model's trees, in the order of their folds
    values: model.values?.[at], // of the features on its path, in the tree that never saw it
  };
}

const percent = d3.format(".0%");
const words = (name) => name.replaceAll("_", " ");
const counted = (count, unit) => `${count.toLocaleString("en")} ${unit}${count === 1 ? "" : "s"}`;

// Give a <select> these [value, label] pairs, and choose one.
function fill(select, options, value) {
  d3.select(select).selectAll("option").data(options).join("option").attr("value", ([key]) => key).text(([, label]) => label);
  select.value = options.some(([key]) => `${key}` === `${value}`) ? value : options[0]?.[0];
}
