"""XML, parsed without entities and without the network."""

from typing import TypeAlias

import regex
from lxml import etree

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.input_file import InputFile

Element: TypeAlias = etree._Element

LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# Not with `re`, which before Python 3.11.5 loses its place when a possessive group fails halfway.
_ROOT = regex.compile(r"(?:<!--.*?-->\s*|<[?!][^>]*>\s*|\]>\s*)*+<(?:\w+:)?([\w-]+)", regex.S)


def root_name(file: InputFile) -> str:
    found = _ROOT.match(file.head)
    return found[1] if found else ""


def parse_xml(file: InputFile) -> Element:
    # Refused outright, since libxml2 expands entities in attributes whatever it is told.
    if file.head.startswith("<") and "<!ENTITY" in file.text:
        raise InputError(f"{file.name} declares XML entities, which are not read.")
    limits.check_count(file.name, file.content.count(b"<"), limits.MOST_NODES, "tags")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8" if file.encoding else None,
    )
    content = file.text.encode() if file.encoding else file.content
    try:
        return etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            cause = f"this is nested deeper than the limit of {limits.DEEPEST}."
            raise file.error(error.lineno or 1, cause) from error
        raise InputError(f"{file.name} is not well-formed XML: {error.msg}.") from error


def text_of(element: Element) -> str:
    """All the text in an element. An entity that was not declared, such as &nbsp;, stays."""
    return "".join(element.itertext())
