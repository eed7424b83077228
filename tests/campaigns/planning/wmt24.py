"""WMT24's English-Japanese test set. Its 12 systems and its reference are the 13 to be rated."""

from mtcore.files.input_file import InputFile
from mtcore.testsets.assemble import Layout, add_translations, read_source
from mtcore.testsets.saving import create_testset


def wmt24_testset(project, data):
    folder = data / "wmt24/txt"
    layout = Layout(documents=InputFile.open(folder / "documents/en-ja.docs"))
    texts = read_source(InputFile.open(folder / "sources/en-ja.txt"), "en", "ja", layout)
    outputs = [InputFile.open(path) for path in sorted(folder.glob("system-outputs/en-ja/*"))]
    add_translations(texts, [InputFile.open(folder / "references/en-ja.refA.txt")], outputs)
    return create_testset(project, "WMT24", texts)
