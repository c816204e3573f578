// A whole tree, as nested <details>, which the keyboard can already open and close.

const treeControls = document.getElementById("tree-controls").elements;
const foldName = (fold) => ({ "-1": "on the whole cohort, as saved", 0: "on all but the validation set" })[fold] ?? `without fold ${fold}`;
const leafOf = (model, fold, row) => row.leaves?.[Object.keys(model.trees).indexOf(`${fold}`)];
let drawnTree = [];

function branch(model, tree, parent, child) {
  const sign = child === tree.left[parent] ? "≤" : ">";
  const feature = model.features[tree.feature[parent]];
  return `${feature[0]} ${sign} ${amount(feature, tree.threshold[parent])}`;
}

// A feature is its words and its unit.
const amount = ([, unit], value) => (unit === "%" ? `${+(100 * value).toPrecision(5)}%` : `${value} ${unit}`.trim());

// The nodes from the root to a nodule's leaf, or none if there is no such tree or nodule.
function pathIn(model, fold, row) {
  const [tree, leaf] = [model.trees?.[fold], row && leafOf(model, fold, row)];
  const nodes = leaf === undefined ? [] : [leaf];
  while (nodes[0]) nodes.unshift(Math.max(tree.left.indexOf(nodes[0]), tree.right.indexOf(nodes[0])));
  return nodes;
}

function showTree({ experiment, model }, row, rows) {
  d3.select("#tree").property("hidden", !model.trees);
  if (!model.trees) return;
  fill(treeControls.fold, Object.keys(model.trees).map((fold) => [fold, foldName(fold)]), state.fold ?? row?.fold);
  const fold = treeControls.fold.value;
  // Drawing it again would close what the reader has opened.
  const drawn = [model, fold, row?.nodule, state.leaf];
  if (drawn.every((each, at) => each === drawnTree[at])) return;
  drawnTree = drawn;

  const [tree, path] = [model.trees[fold], pathIn(model, fold, row)];
  const leaves = tree.feature.filter((feature) => feature < 0).length;
  const whose = path.length ? ` The path of ${row.nodule.id} is in bold${`${row.fold}` === fold ? "" : ", though another fold's tree predicted it"}.` : "";
  d3.select("#tree h2").text(`The tree of ${model.name} in ${experiment.name}`);
  d3.select("#tree-note").text(`It has ${leaves} ${leaves === 1 ? "leaf" : "leaves"} here. Bars give each node's distribution, from the first level to the last. A leaf's link lists all the nodules that reach it, held out or not.${whose}`);

  const reaching = d3.rollup(rows, (own) => own.length, (each) => leafOf(model, fold, each));
  const pending = [[d3.select("#tree-view").html(""), 0, "All training cases"]];
  for (const [parent, node, test] of pending) {
    const isLeaf = tree.feature[node] < 0;
    const element = parent.append(isLeaf ? "div" : "details").attr("class", "node")
      .classed("on-path", path.includes(node)).property("open", node === 0 || path.includes(node));
    const line = element.append(isLeaf ? "div" : "summary").classed("leaf", isLeaf);
    line.append("span").text(test);
    sparkBars(line.append("svg"), tree.shares[node]);
    line.append("span").attr("class", "note").text(`${counted(tree.cases[node], "case")}: ${tree.shares[node].map(percent).join(" ")}`);
    if (isLeaf) {
      const only = { view: "nodules", experiment: experiment.name, model: model.name, fold, leaf: `${fold}.${node}` };
      line.append("a").attr("href", `#${new URLSearchParams(only)}`).text(counted(reaching.get(node) ?? 0, "nodule"));
    } else {
      for (const child of [tree.left[node], tree.right[node]]) pending.push([element, child, branch(model, tree, node, child)]);
    }
  }
}

function sparkBars(svg, shares) {
  const bars = shares.map((share, at) => `M${8 * at} 16v${-16 * share}h7V16z`);
  svg.attr("width", 8 * shares.length).attr("height", 16).attr("aria-hidden", true)
    .append("path").attr("d", bars.join("")).attr("fill", DATA.colours.model);
}

const openAll = (isOpen) => d3.selectAll("#tree-view details details").property("open", isOpen);
treeControls.fold.addEventListener("input", ({ target }) => change({ fold: target.value }));
treeControls.expand.addEventListener("click", () => openAll(true));
treeControls.collapse.addEventListener("click", () => openAll(false));
