from pykettle.engine import Entry, Level, Result, entry, setting


@entry("WRITE_TO_LOG")
class WriteToLog(Entry):
    """Logs a message."""

    message: str = setting("logmessage", variables=True)
    subject: str = setting("logsubject", variables=True)
    level: Level = setting("loglevel")

    resets_errors = False

    def execute(self, result: Result) -> None:
        if self.message:
            self.log.about(self.subject).write(self.level, self.message)
        result.ok = True
