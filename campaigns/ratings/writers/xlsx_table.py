from campaigns.ratings.writers.base import TABLE_HEADER, Writer
from mtcore.files.spreadsheet import XLSX_TYPE, write_xlsx

WRITER = Writer(
    "ratings.xlsx",
    "Excel",
    "The same table as a workbook, where text stays text whatever your Excel’s settings.",
    XLSX_TYPE,
    lambda export: write_xlsx(TABLE_HEADER, export.table_rows()),
    order=20,
)
