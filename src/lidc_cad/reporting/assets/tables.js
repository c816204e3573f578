// Fitting tables to the screen, and taking them away.

// Whether a table is within its room, and on a phone without squeezing its text to a word a line.
function fits(table) {
  const [room, width] = [table.parentNode.clientWidth + 1, table.offsetWidth];
  table.style.width = "max-content";
  const isSqueezed = room < 600 && table.offsetWidth > 1.6 * room && table.tBodies[0].rows[0]?.textContent.length > 40;
  table.style.width = "";
  return width <= room && !isSqueezed;
}

// Let a wide table's numbers wrap, and stack it if that is not enough. A cell then shows its column's title.
function fitTables(container) {
  for (const table of container.querySelectorAll("table:has(thead)")) {
    const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    table.classList.remove("stacked", "tight");
    table.classList.toggle("wide", titles.length > 8);
    if (fits(table)) continue;
    table.classList.add("tight");
    if (fits(table)) continue;
    for (const cell of table.querySelectorAll("td")) cell.dataset.label = titles[cell.cellIndex];
    table.classList.add("stacked");
  }
}

// A spreadsheet would run text that starts like a formula.
const guarded = (rows) => rows.map((row) => row.map((cell) => (/^[=+\-@\t\r]/.test(cell) && isNaN(cell) ? `'${cell}` : cell)));

let statusTimer;
function tell(message) {
  d3.select("#status").text(message);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => d3.select("#status").text(""), 3000);
}

// With tabs between cells, which is what spreadsheets take on pasting.
async function copyRows(rows) {
  try {
    await navigator.clipboard.writeText(d3.tsvFormatRows(guarded(rows)));
    tell(`Copied ${rows.length - 1} ${rows.length === 2 ? "row" : "rows"}.`);
  } catch {
    tell("This browser does not allow copying. Save the CSV instead.");
  }
}

function saveRows(rows, name) {
  const url = URL.createObjectURL(new Blob([`${d3.csvFormatRows(guarded(rows))}\n`], { type: "text/csv" }));
  d3.create("a").attr("href", url).attr("download", name).node().click();
  URL.revokeObjectURL(url);
}

d3.selectAll(".copy").on("click", ({ target }) => {
  const { rows } = target.closest(".part").querySelector("table");
  copyRows([...rows].map((row) => [...row.cells].map((cell) => cell.textContent)));
});
