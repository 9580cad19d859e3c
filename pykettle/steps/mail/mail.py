from collections.abc import Callable, Iterable

from pykettle.engine import RowStep, setting, step
from pykettle.files.listing import walk, wildcard
from pykettle.model.passwords import decrypt
from pykettle.net.mail_composer import Attachment, MailComposer, attached
from pykettle.values import Row
from pykettle.values.charsets import encode


@step("Mail")
class Mail(MailComposer, RowStep):
    """Sends a mail for each row. Its server, addresses and texts are in fields."""

    password_field: str = setting("auth_password", variables=True)
    source: str = setting("sourcefilefoldername", variables=True, role="reads_file")
    source_wildcard: str = setting("sourcewildcard", variables=True)
    include_subfolders: bool = setting("include_subfolders")
    source_in_field: bool = setting("isFilenameDynamic")
    source_field: str = setting("dynamicFieldname")
    wildcard_field: str = setting("dynamicWildcard")
    zip_name_in_field: bool = setting("zipFilenameDynamic")
    zip_name_field: str = setting("dynamicZipFilename")
    zip_above_mb: int = setting("zip_limit_size", variables=True)
    content_in_field: bool = setting("attachContentFromField")
    content_field: str = setting("attachContentField")
    content_name_field: str = setting("attachContentFileNameField")

    ignores = ("include_files", "filetypes")
    error_code = "MAIL001"

    def apply_row(self, row: Row) -> Iterable[Row]:
        def value(field: str) -> str:
            return (field and self.value(row, field)) or ""

        # Spoon stores even the name of the password's field encrypted.
        password = decrypt(self.substitute(value(decrypt(self.password_field)))) if self.logs_in else ""
        self.log.secrets.add(password)
        lines = [comment, ""] if (comment := value(self.comment)) else []
        lines += [self.date_line(), ""] * self.include_date + self.contact_lines(value)
        self.send(value, password, "".join(f"{line}\n" for line in lines), self._attachments(value))
        yield row

    def _attachments(self, value: Callable[[str], str]) -> list[Attachment]:
        if self.content_in_field:
            return [(value(self.content_name_field), encode(value(self.content_field)))]
        source, mask = self.source, self.source_wildcard
        if self.source_in_field:
            source, mask = value(self.source_field), value(self.wildcard_field)
        if not source:
            return []
        if not (path := self.path(source)).exists():
            self.log.error(f"{path} is not attached, as it does not exist")
            return []
        matches = wildcard(mask)
        found = (
            [path]
            if path.is_file()
            else [p for p in walk(path, self.include_subfolders) if p.is_file() and matches(p.name)]
        )
        zipped = self.zip_files and found and sum(p.stat().st_size for p in found) >= self.zip_above_mb * 2**20
        return attached(
            found, (value(self.zip_name_field) if self.zip_name_in_field else self.zip_name) if zipped else None
        )
