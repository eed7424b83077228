# They are defined among the tests of nmt, which have to run alone on a machine without Django.
from tests.mtcore.nmt.conftest import one_thread, toy_model  # noqa: F401
