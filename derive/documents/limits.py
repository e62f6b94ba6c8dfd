"""How much is read, and the error for a file that is not read at all."""

MAX_FILE_BYTES = 100_000_000  # a notebook or a saved page, which may be mostly images
MAX_TEXT_LENGTH = 5_000_000  # characters of notes in one file
MAX_FORMULA_LENGTH = 250_000  # characters
MAX_DEFINITION_LENGTH = 20_000  # characters of one macro definition outside a formula
MAX_INCLUDE_DEPTH = 20
MAX_INCLUDES = 2_000  # files entered from one document, counting each time
MAX_INCLUDED_LENGTH = 10_000_000  # characters in them


class UnreadableDocument(Exception):
    """A path that cannot be opened as a document. The message says why, without the path."""
