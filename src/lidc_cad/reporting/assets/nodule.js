// One nodule in full. Users' text is only ever set with .text(), so it cannot become markup.

const VERDICTS = { outlined: "outlined, not rated", small: "under 3 mm", non_nodule: "non-nodule", unmarked: "no mark" };
const percent = d3.format(".0%");
const words = (name) => name.replaceAll("_", " ");

function showNodule(row, dataset, experiment, model) {
  const detail = d3.select("#detail").html("");
  if (!row) return detail.append("p").text("No nodule meets these filters.");
  const { nodule } = row;
  const heading = detail.append("h3");
  heading.append("a").attr("href", `#${nodule.id}`).attr("title", "A link to this nodule").text(nodule.id);
  heading.append("span").text(`, ${nodule.patient}`);
  const facts = [
    nodule.diameter !== null && `${nodule.diameter.toFixed(1)} mm`,
    nodule.slice !== null && `slice ${nodule.slice}`,
    experiment.dataset === "lidc" && nodule.readers.length > 4 && `${nodule.readers.length} reading sessions`,
    nodule.diagnosis && `diagnosis: ${nodule.finding || nodule.diagnosis}`,
  ];
  detail.append("p").text(facts.filter(Boolean).join("; "));
  readersTable(detail.append("table"), nodule, dataset, experiment.rating);
  detail.append("p").attr("class", "note")
    .text("Each outline is on that reader's largest slice. Point at a rating for its scale." + (dataset.has_ct || experiment.dataset !== "lidc" ? "" : " Set images in the config to see CT."));

  if (!row.predicted) return detail.append("p").text("It is not among this experiment's nodules.");
  detail.append("h4").text(`Distribution of ${words(experiment.rating)}`);
  pairedBars(detail.append("svg"), experiment.levels, row.shares, row.predicted, model.name);
  detail.append("p").attr("class", "note").text(dataset.meanings[experiment.rating] ?? "");
  if (row.path) pathList(detail, row, model);
}

function readersTable(table, nodule, dataset, predictedRating) {
  const addRow = (title) => {
    const row = table.append("tr");
    row.append("th").attr("scope", "row").text(title);
    return row.selectAll("td").data(nodule.readers).join("td");
  };
  addRow("Reader").text((reader, index) => reader.name ?? index + 1);
  addRow("Outline").each(function (reader, index) {
    if (reader.ratings) outline(d3.select(this).append("svg"), nodule.frame, reader, index);
    else d3.select(this).text(VERDICTS[reader.verdict]);
  });
  dataset.ratings.forEach((rating, at) => {
    const cells = addRow(words(rating)).text((reader) => reader.ratings?.[at] ?? "");
    d3.select(cells.node().parentNode).classed("predicted", rating === predictedRating).attr("title", dataset.meanings[rating]);
  });
}

function outline(svg, [left, top, side], reader, index) {
  svg.attr("class", "outline").attr("viewBox", [left, top, side, side].join(" "))
    .attr("role", "img").attr("aria-label", `Outline by reader ${index + 1}`);
  if (reader.ct) svg.append("image").attr("href", reader.ct).attr("x", left).attr("y", top).attr("width", side).attr("height", side);
  for (const [path, dashes] of [[reader.lines, null], [reader.holes, "3 3"]]) {
    // Half a pixel puts the line through the middle of the pixels that it names.
    if (path) svg.append("path").attr("d", path).attr("transform", "translate(0.5 0.5)")
      .attr("stroke", DATA.colours.readers).attr("stroke-dasharray", dashes);
  }
}

function pairedBars(svg, levels, readers, predicted, model) {
  const series = [
    { name: "Assigned (left)", shares: readers, colour: DATA.colours.readers },
    { name: `${model}, held out (right)`, shares: predicted, colour: DATA.colours.model },
  ];
  const x = d3.scaleBand(levels, [0, 440]).padding(0.15);
  const y = d3.scaleLinear([0, 1], [120, 34]);
  const width = x.bandwidth() / 2;
  svg.attr("class", "bars").attr("viewBox", "0 0 440 142").attr("role", "img")
    .attr("aria-label", series.map(({ name, shares }) => `${name}: ${shares.map(percent).join(", ")}`).join(". "));
  svg.append("g").attr("transform", "translate(0 120)").call(d3.axisBottom(x).tickSizeOuter(0));
  series.forEach(({ name, shares, colour }, side) => {
    svg.append("rect").attr("x", 10 + 150 * side).attr("y", 3).attr("width", 10).attr("height", 10).attr("fill", colour);
    svg.append("text").attr("x", 24 + 150 * side).attr("y", 12).text(name);
    const bars = svg.selectAll(null).data(shares).join("g")
      .attr("transform", (share, at) => `translate(${x(levels[at]) + side * width} ${y(share)})`);
    bars.append("rect").attr("width", width - 1).attr("height", (share) => y(0) - y(share)).attr("fill", colour);
    bars.append("text").attr("x", width / 2).attr("y", -3).attr("text-anchor", "middle").text(percent);
  });
}

function pathList(detail, row, model) {
  const tree = model.trees[row.fold];
  const { nodes, values } = row.path;
  detail.append("h4").text("Its path through the tree that never saw it");
  detail.append("ol").selectAll("li").data(values).join("li")
    .text((value, at) => `${branch(model, tree, nodes[at], nodes[at + 1])} (it is ${value})`);
  detail.append("p").text(`That leaf holds ${tree.cases[nodes.at(-1)]} training cases. Features named size are in pixels, and intensity in HU on CT. `)
    .append("a").attr("href", "#tree").text("See it in the whole tree.");
}
