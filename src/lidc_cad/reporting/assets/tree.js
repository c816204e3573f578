// A whole tree, as nested <details>, which the keyboard can already open and close.

function branch(model, tree, parent, child) {
  const sign = child === tree.left[parent] ? "≤" : ">";
  return `${model.features[tree.feature[parent]]} ${sign} ${tree.threshold[parent]}`;
}

function showTree(model, fold, row) {
  const view = d3.select("#tree-view").html("");
  const note = d3.select("#tree-note");
  const tree = model?.trees?.[fold];
  d3.select("#tree-controls").style("display", tree ? null : "none");
  if (!tree) return note.text("Choose a model that is a single tree in the nodule browser.");

  const path = row?.path && row.fold === fold ? row.path.nodes : [];
  const leaves = tree.feature.filter((feature) => feature < 0).length;
  note.text(
    `${model.name}, chosen in the nodule browser, has ${leaves} ${leaves === 1 ? "leaf" : "leaves"} here. Bars give each node's distribution of ratings, from the first level to the last.` +
      (path.length ? ` The path of ${row.nodule.id} is in bold.` : row?.path ? ` ${row.nodule.id} was predicted by another fold's tree.` : ""),
  );

  const pending = [[view, 0, "All training cases"]];
  for (const [parent, node, test] of pending) {
    const isLeaf = tree.feature[node] < 0;
    const element = parent.append(isLeaf ? "div" : "details").attr("class", "node")
      .classed("on-path", path.includes(node))
      .property("open", node === 0 || path.includes(node));
    const line = element.append(isLeaf ? "div" : "summary").classed("leaf", isLeaf);
    line.append("span").text(test);
    sparkBars(line.append("svg"), tree.shares[node]);
    line.append("span").attr("class", "note").text(`${tree.cases[node]} cases: ${tree.shares[node].map(percent).join(" ")}`);
    if (!isLeaf) {
      for (const child of [tree.left[node], tree.right[node]]) pending.push([element, child, branch(model, tree, node, child)]);
    }
  }
}

function sparkBars(svg, shares) {
  const bars = shares.map((share, at) => `M${8 * at} 16v${-16 * share}h7V16z`);
  svg.attr("width", 8 * shares.length).attr("height", 16).attr("aria-hidden", true)
    .append("path").attr("d", bars.join("")).attr("fill", DATA.colours.model);
}
