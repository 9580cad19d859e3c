import html
from collections.abc import Iterator

from pykettle.engine import Entry, Result, entry, setting
from pykettle.net.mail_composer import MailComposer, attached, date_text


@entry("MAIL")
class Mail(MailComposer, Entry):
    """Sends a mail, with a report on the job and the result's files if asked."""

    password: str = setting("auth_password", variables=True, role="password")
    include_files: bool = setting("include_files")
    file_kinds: list[str] = setting("filetypes/filetype")

    def execute(self, result: Result) -> None:
        text = f"{self.comment}\n\n" if self.comment else ""
        lines = list(self._report(result))
        if not self.html:
            text += "".join(f"{line}\n" for line in lines)
        else:
            text = text if self.only_comment else text.replace("\n", "<br>")
            text += "".join(f"{html.escape(line)}<br>" for line in lines)
        kinds = [kind.upper() for kind in self.file_kinds]
        paths = [path for path, file in result.files.items() if file.kind in kinds and path.is_file()]
        attachments = attached(paths, self.zip_name if self.zip_files else None) if self.include_files and paths else []
        self.send(str, self.password, text, attachments)
        result.ok = True

    def _report(self, result: Result) -> Iterator[str]:
        job = self.job.definition.name
        if not self.only_comment:
            yield from ("Job:", "-----", f"JobName    : {job}", "Directory  : /", f"JobEntry   : {self.name}", "")
        if self.include_date:
            yield from ("", self.date_line(), "")
        if self.only_comment:
            return
        yield from ("Previous results:", "-" * 17)
        counts = {
            f"Lines {name}": getattr(result.lines, name)
            for name in ("read", "written", "input", "output", "updated", "rejected")
        }
        facts = {"Job entry Nr": result.entry_number, "Errors": result.errors, **counts}
        facts |= {"Script exist status": result.exit_status, "Result": str(result.ok).lower()}
        yield from (f"{label:21}: {fact}" for label, fact in facts.items())
        yield from ("", *self.contact_lines(str), "Path to this job entry:", "-" * 24, job)
        for name, ok, ended in self.job.trail:
            yield f"  {job} : {name} : [result={str(ok).lower()}] ({date_text(ended)})"
