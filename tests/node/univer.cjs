// Reads {names, sheets, sheet, area} as JSON, calculates in Univer, and prints the area's values.
// A sheet is a list of [row, column, content], from 0; content is {v: value} or {f: formula}.
const { createUniver } = require("@univerjs/presets");
const { UniverSheetsNodeCorePreset } = require("@univerjs/preset-sheets-node-core");

const job = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const sheets = {};
for (const [name, cells] of Object.entries(job.sheets)) {
  const cellData = {};
  for (const [row, column, content] of cells) (cellData[row] ??= {})[column] = content;
  sheets[name] = { id: name, name, cellData, rowCount: 100000, columnCount: 500 };
}
const names = Object.fromEntries(
  Object.entries(job.names).map(([name, formulaOrRefString]) => [
    name,
    { id: name, name, formulaOrRefString, localSheetId: "AllDefaultWorkbook" },
  ]),
);
const { univerAPI } = createUniver({ locale: "enUS", locales: { enUS: {} }, presets: [UniverSheetsNodeCorePreset()] });
const book = univerAPI.createWorkbook({
  id: "book",
  sheetOrder: Object.keys(sheets),
  sheets,
  resources: [{ name: "SHEET_DEFINED_NAME_PLUGIN", data: JSON.stringify(names) }],
});
univerAPI.getFormula().calculationResultApplied(() => {
  const values = book.getSheetByName(job.sheet).getRange(job.area).getValues();
  process.stdout.write(JSON.stringify(values), () => process.exit(0));
});
univerAPI.getFormula().executeCalculation();
