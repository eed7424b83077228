from campaigns.ratings.writers.base import TABLE_HEADER, Writer
from mtcore.files.spreadsheet import CSV_TYPE, write_csv

WRITER = Writer(
    "ratings.csv",
    "CSV",
    "The ratings table: a row for each rater, segment and system. It can be imported again.",
    CSV_TYPE,
    lambda export: write_csv(TABLE_HEADER, export.table_rows()),
    order=10,
)
