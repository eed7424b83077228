"""Reads a file past each limit, with memory and processor time capped. Prints what each said."""

import gzip
import io
import json
import resource
import sys
import zipfile
from pathlib import Path

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile
from mtcore.testsets.formats import read
from tests.mtcore.files.saving import workbook

MEMORY = 1_000_000_000
SECONDS = 60
ZEROS = bytes(10_000_000)


def huge(folder):
    with (path := folder / "huge.txt").open("wb") as stream:
        stream.truncate(100 * limits.MOST_BYTES)  # Sparse, so it takes no disk.
    return InputFile.open(path)


def altered_workbook(change):
    buffer = io.BytesIO()
    source = zipfile.ZipFile(io.BytesIO(workbook([["source"], ["a"]]).data))
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            with archive.open(name, "w") as part:
                part.writelines((change if "sheet1" in name else lambda d: [d])(source.read(name)))
    return InputFile("a.xlsx", buffer.getvalue())


def text(name, content):
    return lambda folder: InputFile(name, content().encode())


def laughs():
    levels = (f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    return f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{"".join(levels)}]><tmx a="&e11;"/>'


def sparse():
    rows = (f"{n},s{n % 400},source,target" for n in range(60_000))
    return "\n".join(["id,system,source,target", *rows])


CASES = {
    "size": huge,
    "gzip": lambda folder: InputFile("a.gz", gzip.compress(ZEROS) * 300),
    "zip": lambda folder: altered_workbook(lambda data: [data, *[ZEROS] * 6]),
    "far row": lambda folder: altered_workbook(lambda d: [d.replace(b'r="2"', b'r="4000000000"')]),
    "workbook entities": lambda folder: altered_workbook(lambda d: [b"<!DOCTYPE a []>", d]),
    "segments": text("a.txt", lambda: "ab\n" * 20_000_000),
    "lines": text("a.csv", lambda: "source,reference" + "\na,b" * 10_000_000),
    "segment length": text("a.txt", lambda: "a" * 20_000_000),
    "cell length": text("a.csv", lambda: 'source,reference\n"' + "a\n" * 1_000_000),
    "columns": text("a.csv", lambda: "source," + "a," * 100_000),
    "row length": text("a.csv", lambda: "source,reference\n" + "," * 50_000_000),
    "texts": text("a.csv", sparse),
    "JSON depth": text("a.json", lambda: "[" * 1_000_000),
    "JSON values": text("a.json", lambda: "[" + "{}," * 15_000_000 + "{}]"),
    "XML depth": text("a.tmx", lambda: "<tmx>" + "<a>" * 1_000_000),
    "XML tags": text("a.tmx", lambda: "<tmx>" + "<a/>" * 15_000_000 + "</tmx>"),
    "entities": text("a.tmx", laughs),
}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    said = {}
    for name, make in CASES.items():
        try:
            read(make(Path(sys.argv[1])))
        except InputError as error:
            said[name] = str(error)
    print(json.dumps(said))
