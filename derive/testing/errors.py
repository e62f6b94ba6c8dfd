"""The outcomes that are neither a pass nor a defect."""


class UnusableTruth(ValueError):
    """The formula cannot be read or evaluated on these domains, so nothing was tested."""


class UncheckedPoints(UserWarning):
    """Some points had no trustworthy reference, and the function was not tested there."""
