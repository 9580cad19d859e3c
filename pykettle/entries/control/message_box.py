from pykettle.engine import Entry, Result, entry


@entry("MSGBOX_INFO")
class MessageBox(Entry):
    """Succeeds and shows nothing, as in Kitchen."""

    ignores = ("bodymessage", "titremessage")
    resets_errors = False

    def execute(self, result: Result) -> None:
        result.ok = True
