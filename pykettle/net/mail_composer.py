"""What the Mail step and the Mail entry share: their settings, and the message that they build."""

import io
import mimetypes
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import make_msgid, parseaddr
from pathlib import Path
from typing import Literal

from pykettle.engine import Settings, setting
from pykettle.engine.component import Component
from pykettle.errors import KettleError
from pykettle.net.mail import MailServer, Outbox
from pykettle.values import Field, Type, convert_value
from pykettle.values.charsets import codec, encode

Attachment = tuple[str, bytes]
_POLICY = policy.SMTP.clone(cte_type="7bit")  # not every server takes 8-bit text


class EmbeddedImage(Settings):
    file: str = setting("image_name", variables=True, role="reads_file")
    content_id: str = setting("content_id", variables=True)


class MailComposer(Component):
    """In the entry the first group of settings holds values; in the step, the names of the fields that do."""

    server: str = setting("server", variables=True)
    port: str = setting("port", variables=True)
    user: str = setting("auth_user", variables=True)
    to: str = setting("destination", variables=True)
    cc: str = setting("destinationCc", variables=True)
    bcc: str = setting("destinationBCc", variables=True)
    sender: str = setting("replyto", variables=True)
    sender_name: str = setting("replytoname", variables=True)
    reply_to: str = setting("replyToAddresses", variables=True)
    subject: str = setting("subject", variables=True)
    comment: str = setting("comment", variables=True)
    contact_person: str = setting("contact_person", variables=True)
    contact_phone: str = setting("contact_phone", variables=True)

    logs_in: bool = setting("use_auth")
    secure: bool = setting("use_secure_auth")
    security: Literal["SSL", "TLS"] = setting("secureconnectiontype")
    include_date: bool = setting("include_date")
    only_comment: bool = setting("only_comment")
    html: bool = setting("use_HTML")
    encoding: str = setting("encoding")
    use_priority: bool = setting("use_Priority")
    priority: Literal["high", "normal", "low"] = setting("priority")
    importance: str = setting("importance")
    sensitivity: str = setting("sensitivity")
    zip_files: bool = setting("zip_files")
    zip_name: str = setting("zip_name", variables=True)
    images: list[EmbeddedImage] = setting("embeddedimages/embeddedimage")

    def send(self, value: Callable[[str], str], password: str, text: str, attachments: Sequence[Attachment]) -> None:
        """`value` gives the text for one of the first group of settings."""
        if not (host := value(self.server)):
            raise KettleError("no mail server is named")
        if (port := value(self.port).strip()) and not port.isdecimal():
            raise KettleError(f"the mail server's port {port!r} is not a number")
        user = value(self.user) if self.logs_in else None
        server = MailServer(host, int(port or 0), self.security if self.secure else "", user, password)
        message = self._addressed(value)
        self._fill(message, text, attachments)
        self.interruptibly(lambda: self.run.service(Outbox).send(message, server))

    def date_line(self) -> str:
        return f"Message date: {date_text(self.run.now())}"

    def contact_lines(self, value: Callable[[str], str]) -> list[str]:
        person, phone = value(self.contact_person), value(self.contact_phone)
        if self.only_comment or not (person or phone):
            return []
        return ["Contact information :", "-" * 21, f"Person to contact : {person}", f"Telephone number  : {phone}", ""]

    def _addressed(self, value: Callable[[str], str]) -> EmailMessage:
        message = EmailMessage(_POLICY)
        message["From"] = _address(value(self.sender), value(self.sender_name))
        for header, text in (("To", self.to), ("Cc", self.cc), ("Bcc", self.bcc), ("Reply-To", self.reply_to)):
            if addresses := [_address(each) for each in value(text).split()]:
                message[header] = addresses
        if "To" not in message:
            raise KettleError("the mail has no recipient")
        message["Subject"] = _one_line(value(self.subject))
        message["Date"] = datetime.fromtimestamp(self.run.now() / 1000, UTC)
        message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain)
        if self.use_priority:
            message["X-Priority"] = {"high": "1", "normal": "2", "low": "3"}[self.priority]
            message["Importance"], message["Sensitivity"] = _one_line(self.importance), _one_line(self.sensitivity)
        return message

    def _fill(self, message: EmailMessage, text: str, attachments: Sequence[Attachment]) -> None:
        charset = self.encoding if self.html and self.encoding else "UTF-8"
        encode(text, charset)  # names a character that does not fit
        message.set_content(text, "html" if self.html else "plain", codec(charset), "base64")
        message.set_param("charset", charset)
        for image in self.images:
            if not (path := self.path(image.file)).is_file():
                self.log.error(f"the image {path} is left out of the mail, as there is no such file")
            elif f"cid:{image.content_id}" in text:
                message.add_related(path.read_bytes(), *_media_type(path.name), cid=f"<{image.content_id}>")
        for name, content in attachments:
            message.add_attachment(content, *_media_type(name), filename=_one_line(name))


def date_text(instant: int) -> str:
    return convert_value(instant, Field("", Type.DATE, mask="yyyy/MM/dd HH:mm:ss.SSS"), Type.STRING)


def attached(paths: Iterable[Path], zip_name: str | None = None) -> list[Attachment]:
    """The files each by itself, or all in one archive of that name."""
    files = [(path.name, path.read_bytes()) for path in paths]
    if zip_name is None:
        return files
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files:
            packed.writestr(name, content)
    return [(zip_name or "attachments.zip", archive.getvalue())]


def _address(text: str, name: str = "") -> Address:
    own_name, address = parseaddr(text.strip(" ,;"))
    if not (found := re.fullmatch(r"([^@\s]+)@([^@\s]+)", address)):
        raise KettleError(f"{text!r} is not a mail address; separate addresses with spaces")
    return Address(_one_line(name or own_name), found[1], found[2])


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _media_type(name: str) -> list[str]:
    type, compression = mimetypes.guess_type(name)
    plain = type and not compression and not type.startswith(("message/", "multipart/"))
    return (type if type and plain else "application/octet-stream").split("/")
