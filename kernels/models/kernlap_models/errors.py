"""The ways in which a row ends without a time."""


class Unusable(Exception):
    """This machine lacks something: a library, the device, or a place for the results."""


class Incorrect(Exception):
    """The model computed something that is not a number, is far from fp32, or does not learn."""
