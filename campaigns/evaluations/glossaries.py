"""One glossary of several languages for all the test sets of an evaluation."""

from typing import NamedTuple

from campaigns.models import Evaluation
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.models import TestSet
from mtcore.scoring.glossary_changes import set_glossary


class Given(NamedTuple):
    testsets: list[TestSet]
    warnings: list[str]


def set_for_all(evaluation: Evaluation, file: InputFile) -> Given:
    """A test set that the file does not serve keeps what it had. It must serve one at least."""
    testsets = list(evaluation.testsets())
    has_several = len({testset.target_lang for testset in testsets}) > 1
    served, refusals, warnings = [], [], []
    for testset in testsets:
        try:
            own = set_glossary(testset, file, must_name_language=has_several)
        except InputError as error:
            refusals.append(str(error))
            warnings.append(f"{testset} is unchanged: {error}")
        else:
            served.append(testset)
            warnings += [f"{testset}: {warning}" for warning in own]
    if refusals and not served:
        raise InputError(refusals[0], "file")
    return Given(served, warnings)
