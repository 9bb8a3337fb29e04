"""The exception whose message is shown to users."""


class MatchlightError(Exception):
    """An error in the user's input or configuration. The message names the cause and, if there is one, the fix."""
