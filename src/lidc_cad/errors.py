"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names it and says what to change."""


class ModalityError(InputError):
    """An image is not of the kind that was asked for."""
