"""How much a file may hold. Each limit is far above real use, and the manual states them."""

from evalsite.common.errors import InputError

MEGABYTE = 1_000_000
MOST_BYTES = 250 * MEGABYTE
MOST_UNPACKED_BYTES = 500 * MEGABYTE
MOST_GROWTH = 200  # Of an archive when it is unpacked. A small one may grow by any factor.
ANY_GROWTH_BYTES = 50 * MEGABYTE
MOST_SEGMENTS = 500_000
MOST_CHARACTERS = 100_000  # In one segment.
MOST_TRANSLATIONS = 500  # Of one test set, in one file.
MOST_TEXTS = 20_000_000  # Segments times translations, which a sparse file can make huge.
MOST_FILES = 20_000  # In a folder or an archive.
MOST_PICTURE_BYTES = 20 * MEGABYTE
MOST_CLIP_BYTES = 1000 * MEGABYTE  # Audio or video.
MOST_MEDIA = 50  # Files that one segment shows.
MOST_MEDIA_GROWTH = 10  # Media are compressed already, and a WAV file shrinks by less than that.
MOST_PAIRS = 250  # Test sets in one evaluation.
MOST_ROWS = 2_000_000
MOST_COLUMNS = 1_000
MOST_NODES = 10_000_000  # Tags in XML, or values in one piece of JSON.
DEEPEST = 256  # This is libxml2's limit, and JSON gets the same.


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // MEGABYTE:,} MB.")


def most_unpacked(packed: int) -> int:
    return min(max(ANY_GROWTH_BYTES, MOST_GROWTH * packed), MOST_UNPACKED_BYTES)


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > (most := most_unpacked(packed)):
        raise InputError(
            f"{name} unpacks to more than the limit of {most // MEGABYTE:,} MB for its size."
        )


def check_unpacked_media(packed: int, unpacked: int) -> None:
    if unpacked > (most := max(ANY_GROWTH_BYTES, MOST_MEDIA_GROWTH * packed)):
        limit = f"the limit of {most // MEGABYTE:,} MB for their size"
        raise InputError(f"The media files unpack to more than {limit}.", "media")


def check_count(name: str, count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{name} has more than the limit of {most:,} {things}.")


def check_shape(name: str, segments: int, translations: int) -> None:
    check_count(name, segments, MOST_SEGMENTS, "segments")
    check_count(name, translations, MOST_TRANSLATIONS, "translations")
    check_count(name, segments * translations, MOST_TEXTS, "texts (segments times translations)")
