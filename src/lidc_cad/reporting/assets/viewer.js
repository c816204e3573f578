// One slice of a nodule, large, with every reader's outline on it.

const SIZE = 480; // of the drawing's own coordinates
// Each window's lowest and highest value. Those of other modalities are in the picture's own greys.
const CT_WINDOWS = { lung: [-1350, 150], "soft tissue": [-160, 240], bone: [-450, 1050] };
const OTHER_WINDOWS = { "whole range": [1, 255], "dark parts": [1, 128], "bright parts": [128, 255] };
const viewer = document.getElementById("viewer");
const viewerControls = document.getElementById("viewer-controls").elements;
const colourOf = (reader) => DATA.colours.outlines[reader % DATA.colours.outlines.length];
const hiddenReaders = () => (state.hide ?? "").split(".").filter(Boolean).map(Number);
let viewed = {};

function showSlice(nodule, dataset) {
  const lines = dataset.lines.slice(...nodule.lines);
  const count = nodule.positions.length;
  const asked = Math.round(Number(state.slice)) - 1;
  const slice = asked >= 0 && asked < count ? asked : fullestSlice(lines);
  const isNew = viewed.nodule !== nodule;
  const picture = isNew ? decodedPicture(nodule) : viewed.picture;
  viewed = { nodule, slice, count, picture };

  const hidden = hiddenReaders();
  drawOutlines(nodule, lines.filter((line) => line.slice === slice && !hidden.includes(line.reader + 1)));
  Object.assign(viewerControls.slice, { max: count, value: slice + 1 });
  viewerControls.slice.parentNode.hidden = count === 1;
  d3.select("#slice-name").text(`Slice ${slice + 1} of ${count}, at ${nodule.positions[slice]} mm`);
  const windows = dataset.is_ct ? CT_WINDOWS : OTHER_WINDOWS;
  fill(viewerControls.window, Object.keys(windows).map((name) => [name, name]), state.window);
  viewerControls.window.parentNode.hidden = !dataset.has_pictures;
  const advice = dataset === DATA.datasets.lidc ? "Set images in the config to see CT." : "Set the data set's report_pixels to see its images.";
  d3.select("#viewer-note").text(dataset.has_pictures ? "" : `Outlines only. ${advice}`);
  if (isNew) viewer.querySelector("canvas").width = 1; // which clears it
  if (dataset.has_pictures) drawPixels(dataset.is_ct ? [null, ...DATA.hu] : d3.range(256), windows[viewerControls.window.value]);
}

// Start where most readers drew and, among those slices, where they drew most.
function fullestSlice(lines) {
  const fullness = (own) => 1e6 * new Set(own.map(({ reader }) => reader)).size + d3.sum(own, ({ points }) => points.length);
  return d3.greatest(d3.rollups(lines, fullness, ({ slice }) => slice), ([, value]) => value)[0];
}

function drawOutlines({ frame: [left, top, side], pixel }, lines) {
  const zoom = SIZE / side;
  const svg = d3.select("#viewer svg").attr("viewBox", `0 0 ${SIZE} ${SIZE}`).html("");
  // Half a pixel puts a line through the middle of the pixels that it names.
  const corners = (points) => d3.range(0, points.length, 2).map((at) => [points[at + 1] / 2 + 0.5 - left, points[at] / 2 + 0.5 - top].map((value) => value * zoom));
  svg.selectAll("path").data(lines).join("path").attr("class", "outline")
    .attr("d", ({ points }) => `M${corners(points).join("L")}Z`)
    .attr("stroke", ({ reader }) => colourOf(reader)).attr("stroke-dasharray", ({ isHole }) => (isHole ? "4 4" : null));

  const length = d3.tickStep(0, side * (pixel ?? 1), 4);
  const scale = svg.append("g").attr("class", "scale").attr("transform", `translate(14 ${SIZE - 14})`);
  scale.append("path").attr("d", `M0 0h${(zoom * length) / (pixel ?? 1)}`);
  scale.append("text").attr("y", -8).text(`${length} ${pixel ? "mm" : "pixels"}`);
}

const wholeFileRead = new Promise((resolve) => (document.readyState === "loading" ? addEventListener("DOMContentLoaded", resolve) : resolve()));

// The picture of all its slices, one below the other, or null if it has none.
async function decodedPicture(nodule) {
  await wholeFileRead;
  const source = document.getElementById(`picture-${nodule.id}`);
  const image = source && Object.assign(new Image(), { src: source.textContent });
  await image?.decode();
  return image;
}

async function drawPixels(values, [low, high]) {
  const [asked, canvas] = [viewed, viewer.querySelector("canvas")];
  const image = await asked.picture;
  if (asked !== viewed) return;
  if (!image) return d3.select("#viewer-note").text("The run did not have this nodule's images.");
  canvas.width = canvas.height = image.width;
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, -asked.slice * image.width);
  const pixels = context.getImageData(0, 0, image.width, image.width);
  let isBlank = true;
  for (let at = 0; at < pixels.data.length; at += 4) {
    const grey = pixels.data[at];
    isBlank &&= !grey;
    pixels.data.fill(grey && (255 * (values[grey] - low)) / (high - low), at, at + 3);
  }
  context.putImageData(pixels, 0, 0);
  if (isBlank) d3.select("#viewer-note").text("The run did not have this slice's image.");
}

function turnSlices(step) {
  const slice = Math.min(Math.max(viewed.slice + step, 0), viewed.count - 1);
  if (slice !== viewed.slice) change({ nodule: viewed.nodule.id, slice: slice + 1 }, { isSmall: true });
}

viewer.addEventListener("keydown", (event) => {
  const steps = { ArrowUp: 1, ArrowRight: 1, PageUp: 1, ArrowDown: -1, ArrowLeft: -1, PageDown: -1, End: Infinity, Home: -Infinity };
  if (!(event.key in steps) || event.altKey) return;
  event.preventDefault();
  turnSlices(steps[event.key]);
});

// A touch pad sends many small turns, which add up to one slice.
let turned = 0;
viewer.addEventListener("wheel", (event) => {
  if (viewed.count === 1 || event.ctrlKey) return;
  event.preventDefault();
  turned += event.deltaMode ? 40 * event.deltaY : event.deltaY;
  if (Math.abs(turned) < 40) return;
  turnSlices(-Math.sign(turned));
  turned = 0;
}, { passive: false });

viewerControls.slice.addEventListener("input", ({ target }) => turnSlices(target.value - 1 - viewed.slice));
viewerControls.window.addEventListener("input", ({ target }) => change({ window: target.value }, { isSmall: true }));
