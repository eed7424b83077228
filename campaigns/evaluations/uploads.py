"""Reading, previewing and saving the files of all language pairs in the pool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from campaigns.evaluations import editing
from campaigns.models import Evaluation
from evalsite.accounts.models import Project, User
from evalsite.accounts.projects import own_project
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.testsets import saving
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.media.delivery import Delivery, MediaReport, delivery_of, rows_in_media
from mtcore.testsets.media.storing import publish_media, stage_media
from mtcore.testsets.media.uploads import MediaUpload
from mtcore.testsets.notes import NotesPreview, notes_preview
from mtcore.testsets.pairs import reading as pairs
from mtcore.testsets.pairs.reading import Options, PairReading, naming, pair_of_texts
from mtcore.testsets.staging import publishing, staging

_SAMPLED_TRANSLATIONS = 3


@dataclass(frozen=True)
class Upload:
    """Outputs for an evaluation, or with `sources` a new one for a project or a user's own."""

    into: Evaluation | Project | User
    outputs: Sequence[InputFile] = ()
    sources: Sequence[InputFile] = ()
    name: str = ""  # Of the new evaluation.
    options: Options = field(default_factory=Options)
    new_names: Mapping[str, str] = field(default_factory=dict)  # By the name in the files.
    baseline: str | None = None  # By either name. `None` leaves it as it is.
    follows: str = ""  # The system that the uploaded one is the next version of.
    media: Sequence[MediaUpload] = ()  # Only beside `sources`.


@dataclass(frozen=True)
class PairPreview:
    source_lang: str
    target_lang: str
    segments: int
    documents: int
    references: list[str]
    systems: list[str]
    missing: list[str]  # Uploaded systems that have no translation for this pair.
    warnings: list[str]
    last_segment: list[tuple[str, str | None]]  # A misalignment is easiest to see at the end.


@dataclass
class Outcome:
    pairs: list[PairPreview]
    systems: dict[str, str]  # Each one's name, by that in the files.
    warnings: list[str]
    saved: Evaluation | None = None
    media: MediaReport | None = None
    notes: NotesPreview | None = None


def receive(upload: Upload, *, save: bool) -> Outcome:
    size = saving.rows_in([*upload.sources, *upload.outputs]) + rows_in_media(upload.media)
    if isinstance(upload.into, Evaluation):
        size += sum(upload.into.testsets().values_list("size", flat=True))
    return pool.run(_receive, upload, save, size=size)


def _receive(upload: Upload, save: bool) -> Outcome:
    testsets = list(upload.into.testsets()) if isinstance(upload.into, Evaluation) else []
    if isinstance(upload.into, Evaluation) and not testsets:
        raise InputError("This evaluation has no test sets left. Choose some in its settings.")
    reading = PairReading(list(map(saving.source_texts, testsets)))
    if upload.sources:
        # With files of outputs, a system's name is theirs and not that of the table's columns.
        options = replace(upload.options, system="") if upload.outputs else upload.options
        reading = pairs.read_testsets(upload.sources, options)
    if upload.outputs:
        pairs.add_outputs(reading, upload.outputs, upload.options.system)
    systems = _rename(reading.testsets, upload.new_names)
    if upload.follows and len(systems) > 1:
        raise InputError(f"The files hold {len(systems)} systems, but a version is one.", "follows")
    for index, texts in enumerate(reading.testsets):
        with naming(pair_of_texts(texts)):
            saving.check_outputs(texts, testsets[index] if testsets else None)
    previews = [_preview(texts, list(systems.values())) for texts in reading.testsets]
    outcome = Outcome(previews, systems, list(dict.fromkeys(reading.warnings)))
    upload = replace(upload, baseline=systems.get(upload.baseline or "", upload.baseline))
    if not isinstance(upload.into, Evaluation):
        with delivery_of(upload.media, [texts.places for texts in reading.testsets]) as media:
            outcome.warnings += media.report.warnings
            outcome.media = media.report if upload.media else None
            outcome.notes = notes_preview(reading.testsets)
            outcome.saved = _create(upload, reading.testsets, media) if save else None
    elif save:
        evaluation = outcome.saved = upload.into
        additions = [
            pair for pair in zip(testsets, reading.testsets, strict=True) if pair[1].outputs
        ]
        saving.add_to_several(additions, lambda: _place(evaluation, upload, systems))
    return outcome


def _rename(testsets: Sequence[Texts], new_names: Mapping[str, str]) -> dict[str, str]:
    """Two systems can get one name, where no pair has both: that joins two spellings."""
    found = dict.fromkeys(name for texts in testsets for name in texts.outputs)
    names = {old: new_names.get(old) or old for old in found}
    for texts in testsets:
        with naming(pair_of_texts(texts)):
            saving.check_new_names([names[old] for old in texts.outputs], None)
        texts.outputs = {names[old]: column for old, column in texts.outputs.items()}
    return names


def _preview(texts: Texts, systems: list[str]) -> PairPreview:
    shown = [*list(texts.references.items())[:1], *texts.outputs.items()][:_SAMPLED_TRANSLATIONS]
    return PairPreview(
        *pair_of_texts(texts),
        segments=len(texts.places),
        documents=len({place.document for place in texts.places} - {""}),
        references=list(texts.references),
        systems=list(texts.outputs),
        missing=[name for name in dict.fromkeys(systems) if name not in texts.outputs],
        warnings=list(dict.fromkeys(texts.warnings)),
        last_segment=[("Source", (texts.source or [""])[-1]), *((n, c[-1]) for n, c in shown)],
    )


def _place(evaluation: Evaluation, upload: Upload, systems: Mapping[str, str]) -> None:
    evaluation.refresh_from_db()
    versions = None
    if upload.follows:
        (name,) = systems.values()
        versions = editing.with_version(evaluation.versions, name, upload.follows)
    editing.change_evaluation(evaluation, baseline=upload.baseline, versions=versions)


def _create(upload: Upload, all_texts: Sequence[Texts], media: Delivery) -> Evaluation:
    saving.check_name(upload.name, "name")
    project = own_project(upload.into) if isinstance(upload.into, User) else upload.into
    assert isinstance(project, Project)
    with staging() as stage:
        testsets = []
        for texts in all_texts:
            pair = "-".join(pair_of_texts(texts))
            name = f"{upload.name[: 119 - len(pair)]} {pair}"
            testsets.append(saving.stage_testset(stage, project, name, texts))
        stage_media(stage, testsets, media)
        with publishing(stage, project):
            publish_media(stage, project)
            for testset in testsets:
                saving.publish_testset(testset, project)
            return editing.create_evaluation(project, upload.name, testsets, upload.baseline or "")
