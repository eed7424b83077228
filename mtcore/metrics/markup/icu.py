"""The plural and select arguments of ICU MessageFormat, whose branches are text to translate."""

import re
from dataclasses import dataclass, field

from mtcore.metrics.markup.base import Fault, Span

_START = re.compile(
    r"\{\s{0,20}(\w{1,80})\s{0,20},\s{0,20}(plural|selectordinal|select)\s{0,20},"
    r"(?:\s{0,20}offset:\s{0,20}\d{1,9})?"
)
_BRANCH = re.compile(r"\s*+(=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")
_SIGN = re.compile(r"''|'[{}#]'|[{}#]")
_DEEPEST = 10


@dataclass(eq=False)
class Choice:
    name: str
    type: str
    span: Span  # Of its opening, such as "{count, plural,".
    parent: "Branch | None"
    branches: dict[str, "Branch"] = field(default_factory=dict)

    @property
    def is_plural(self) -> bool:
        return self.type != "select"


@dataclass(eq=False)
class Branch:
    choice: Choice
    selector: str
    selector_span: Span
    start: int  # Of its text.
    end: int = 0


@dataclass
class Message:
    choices: list[Choice] = field(default_factory=list)
    syntax: list[Span] = field(default_factory=list)  # What is not text, apart from the numbers.
    numbers: list[tuple[str, int]] = field(default_factory=list)  # Each #: its argument and place.
    fault: Fault | None = None


class _BrokenError(Exception):
    def __init__(self, choice: Choice) -> None:
        self.choice = choice


def parse_message(text: str) -> Message:
    message = Message()
    place = 0
    try:
        while start := _START.search(text, place):
            place = _read_choice(text, start, None, message, depth=1)
    except _BrokenError as error:
        choice = error.choice
        cause = f"The {choice.type} of “{choice.name}” has broken braces, or text between branches."
        return Message(fault=Fault(cause, choice.span))
    return message


def _read_choice(
    text: str, start: re.Match[str], parent: Branch | None, message: Message, depth: int
) -> int:
    """Both readers return the place after the closing brace."""
    choice = Choice(start[1], start[2], start.span(), parent)
    message.choices.append(choice)
    message.syntax.append(start.span())
    place = start.end()
    while depth <= _DEEPEST and (opening := _BRANCH.match(text, place)):
        branch = Branch(choice, opening[1], opening.span(1), opening.end())
        if choice.branches.setdefault(branch.selector, branch) is not branch:
            raise _BrokenError(choice)
        place = _read_branch(text, branch, message, depth)
        message.syntax += [opening.span(), (branch.end, place)]
    if not (choice.branches and (end := _END.match(text, place))):
        raise _BrokenError(choice)
    message.syntax.append(end.span())
    return end.end()


def _read_branch(text: str, branch: Branch, message: Message, depth: int) -> int:
    place, open_braces = branch.start, 0
    while sign := _SIGN.search(text, place):
        place = sign.end()
        if start := _START.match(text, sign.start()):
            place = _read_choice(text, start, branch, message, depth + 1)
        elif sign[0] == "{":
            open_braces += 1
        elif sign[0] == "}" and open_braces:
            open_braces -= 1
        elif sign[0] == "}":
            branch.end = sign.start()
            return place
        elif sign[0] == "#" and not open_braces and (counted := _counted(branch)):
            message.numbers.append((counted, sign.start()))
    raise _BrokenError(branch.choice)


def _counted(branch: Branch | None) -> str:
    """The argument of the nearest plural around a branch."""
    while branch and not branch.choice.is_plural:
        branch = branch.choice.parent
    return branch.choice.name if branch else ""
