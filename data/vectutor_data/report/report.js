// Each column is dictionary-encoded: `rows` holds one index into `values` for each row.
const columns = JSON.parse(document.getElementById("columns").textContent);
const filterInput = document.getElementById("filter");
const previousButton = document.getElementById("previous");
const nextButton = document.getElementById("next");
const statusLine = document.getElementById("status");
const logTable = document.getElementById("log");
const headerRow = logTable.tHead.rows[0];
const PAGE_SIZE = 100;

const sortedRows = Uint32Array.from(columns[0].rows.keys());
let filteredRows = sortedRows;
let pageStart = 0;

function formatNumber(number) {
  return number.toLocaleString("en");
}

function showPage(start) {
  pageStart = start;
  const rowCount = filteredRows.length;
  const end = Math.min(start + PAGE_SIZE, rowCount);
  const body = document.createElement("tbody");
  for (const row of filteredRows.subarray(start, end)) {
    const tableRow = body.insertRow();
    for (const column of columns) {
      tableRow.insertCell().textContent = column.values[column.rows[row]];
    }
  }
  logTable.tBodies[0].replaceWith(body);
  statusLine.textContent = rowCount
    ? `${formatNumber(start + 1)} to ${formatNumber(end)} of ${formatNumber(rowCount)}`
    : "No query matches";
  previousButton.disabled = start === 0;
  nextButton.disabled = end === rowCount;
}

// Keep the rows in which every word of the filter occurs in some column.
function applyFilter() {
  filteredRows = sortedRows;
  for (const word of filterInput.value.toLowerCase().split(/\s+/).filter(Boolean)) {
    const matches = columns.map((column) =>
      column.values.map((value) => value.toLowerCase().includes(word)),
    );
    filteredRows = filteredRows.filter((row) =>
      columns.some((column, columnIndex) => matches[columnIndex][column.rows[row]]),
    );
  }
  showPage(0);
}

// Collate the distinct values once, then sort the rows by the integer rank of their value.
function sortByColumn(column, headerCell) {
  const direction = headerCell.ariaSort === "ascending" ? -1 : 1;
  for (const cell of headerRow.cells) cell.ariaSort = null;
  headerCell.ariaSort = direction > 0 ? "ascending" : "descending";
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const ranks = new Uint32Array(column.values.length);
  [...column.values.keys()]
    .sort((a, b) => compare(column.values[a], column.values[b]))
    .forEach((valueIndex, rank) => (ranks[valueIndex] = rank));
  sortedRows.sort((a, b) => direction * (ranks[column.rows[a]] - ranks[column.rows[b]]) || a - b);
  applyFilter();
}

for (const column of columns) {
  const headerCell = headerRow.appendChild(document.createElement("th"));
  const button = headerCell.appendChild(document.createElement("button"));
  button.textContent = column.title;
  button.onclick = () => sortByColumn(column, headerCell);
}
filterInput.oninput = applyFilter;
previousButton.onclick = () => showPage(pageStart - PAGE_SIZE);
nextButton.onclick = () => showPage(pageStart + PAGE_SIZE);
showPage(0);
