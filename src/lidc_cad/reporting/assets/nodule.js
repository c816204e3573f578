// One nodule in full. Users' text is only ever set with .text(), so it cannot become markup.

const VERDICTS = { outlined: "outlined, not rated", small: "under 3 mm", non_nodule: "non-nodule", unmarked: "no mark" };

function showNodule(context, row, isListed) {
  const heading = d3.select("#detail h2").html("");
  d3.select("#shown").property("hidden", !row);
  if (!row) return d3.select("#facts").text(state.nodule ? "This experiment's data set has no nodule with the id in that link." : "No nodule meets these filters.");
  const { nodule } = row;
  const link = addressWith({ experiment: context.experiment.name, nodule: nodule.id });
  heading.append("a").attr("href", link).attr("title", "A link to this view").text(nodule.id);
  heading.append("span").text(`, ${nodule.patient}`);
  const facts = [
    nodule.diameter !== null && `${nodule.diameter.toFixed(1)} mm`,
    nodule.slice !== null && `centred on the scan's slice ${nodule.slice}`,
    context.experiment.dataset === "lidc" && nodule.readers.length > 4 && `${nodule.readers.length} reading sessions`,
    nodule.diagnosis && `diagnosis: ${nodule.finding || nodule.diagnosis}`,
    !isListed && "the filters leave it out of the list",
  ];
  d3.select("#facts").text(facts.filter(Boolean).join("; "));
  showSlice(nodule, context.dataset);
  showReaders(context, nodule);
  showModels(context, row.place);
  showPath(context.model, row);
}

// Fill a table from rows of a title and cells. Its elements are kept, and so is the keyboard's place.
function joinRows(table, rows) {
  const lines = d3.select(table).selectAll("tr").data(rows).join("tr").classed("chosen", (row) => row.isChosen);
  lines.selectAll("th").data((row) => [row.title]).join("th").attr("scope", "row").text(String);
  return lines.selectAll("td").data((row) => row.cells.map((value) => ({ ...row, value }))).join("td");
}

function showReaders({ dataset, experiment }, { id, readers }) {
  const rows = dataset.ratings.map((rating, at) => ({
    title: words(rating),
    meaning: dataset.meanings[rating],
    isChosen: rating === experiment.rating,
    cells: readers.map(({ ratings }) => ratings?.[at] ?? ""),
  }));
  const verdicts = { title: "Verdict", cells: readers.map(({ verdict }) => VERDICTS[verdict] ?? "outlined") };
  const cells = joinRows("#readers", [{ title: "Reader", isHead: true, cells: readers }, verdicts, ...rows]);
  cells.filter((cell) => !cell.isHead).text(({ value }) => value).attr("title", ({ meaning }) => meaning);

  cells.filter((cell) => cell.isHead).each(function ({ value: reader }, at) {
    const label = d3.select(this).selectAll("label").data([at]).join("label").attr("title", "Show this reader's outline");
    label.style("border-color", reader.ratings ? colourOf(at) : "transparent");
    label.selectAll("input").data([at]).join("input").attr("type", "checkbox").property("hidden", !reader.ratings)
      .property("checked", !hiddenReaders().includes(at + 1))
      .on("change", () => change({ nodule: id, hide: toggled(hiddenReaders(), at + 1).join(".") }, { isSmall: true }));
    label.selectAll("span").data([at]).join("span").text(reader.name ?? at + 1);
  });
}

const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);

// The readers' distribution beside that of every model which predicted this nodule.
function showModels(context, place) {
  const { experiment, dataset } = context;
  const found = experiment.models.map((model) => ({ model, ...rowOf({ ...context, model }, place) })).filter((row) => row.predicted);
  const rows = found.map(({ model, predicted }) => ({ title: model.label, cells: predicted, colour: DATA.colours.model, isChosen: model === context.model }));
  const above = found.length ? [{ title: words(experiment.rating), cells: experiment.levels }, { title: "Readers", cells: found[0].shares, colour: DATA.colours.readers }] : [];
  joinRows("#models", [...above, ...rows])
    .text(({ value, colour }) => (colour ? percent(value) : value))
    .style("--share", ({ value, colour }) => (colour ? percent(value) : "0%"))
    .style("--colour", ({ colour }) => colour && `${colour}77`);
  d3.select("#meaning").text(found.length ? (dataset.meanings[experiment.rating] ?? "") : `It is not among the nodules of ${experiment.name}.`);
}

function showPath(model, row) {
  const element = d3.select("#path").html("");
  const nodes = pathIn(model, row.fold, row);
  if (!nodes.length || !row.values) return;
  const tree = model.trees[row.fold];
  element.append("h3").text(`Its path in ${model.name}, fitted without it`);
  element.append("ol").selectAll("li").data(row.values).join("li")
    .text((value, at) => `${branch(model, tree, nodes[at], nodes[at + 1])} (it is ${amount(model.features[tree.feature[nodes[at]]], value)})`);
  element.append("p").text(`That leaf holds ${counted(tree.cases[nodes.at(-1)], "training case")}. Features named size are in pixels, and intensity in HU on CT. `)
    .append("a").attr("href", addressWith({ nodule: row.nodule.id, fold: null, at: "tree" })).text("See it in the whole tree.");
}
