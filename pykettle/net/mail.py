"""Sending a message over SMTP."""

import smtplib
import ssl
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import getaddresses
from typing import Literal

from pykettle.engine.run import Run
from pykettle.errors import KettleError

_SECONDS_TO_ANSWER = 300


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int = 0  # 0 is the protocol's own
    security: Literal["", "TLS", "SSL"] = ""
    user: str | None = None
    password: str = field(default="", repr=False)


class Outbox:
    """A test stands its catcher in for this service."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def send(self, message: EmailMessage, server: MailServer) -> None:
        self._run.permit("mail", server.host)
        try:
            with _connect(server) as smtp:
                if server.security == "TLS":
                    smtp.starttls(context=ssl.create_default_context())
                if server.user is not None:
                    smtp.login(server.user, server.password)
                _deliver(smtp, message)
        except (OSError, UnicodeError) as error:
            remedy = "; to trust a private authority, name its PEM file in SSL_CERT_FILE"
            remedy *= isinstance(error, ssl.SSLCertVerificationError)
            raise KettleError(f"cannot send mail through {server.host}: {error}{remedy}") from None


def _connect(server: MailServer) -> smtplib.SMTP:
    if server.security == "SSL":
        return smtplib.SMTP_SSL(
            server.host, server.port, timeout=_SECONDS_TO_ANSWER, context=ssl.create_default_context()
        )
    return smtplib.SMTP(server.host, server.port, timeout=_SECONDS_TO_ANSWER)


def _deliver(smtp: smtplib.SMTP, message: EmailMessage) -> None:
    """If one recipient is refused, nobody gets the mail, as in Java. `send_message` would send it to the others."""

    def require(reply: tuple[int, bytes], what: str) -> None:
        if reply[0] not in (250, 251):
            raise smtplib.SMTPException(f"it refuses {what}: {reply[0]} {reply[1].decode(errors='replace')}")

    smtp.ehlo_or_helo_if_needed()
    sender = message["From"].addresses[0].addr_spec
    require(smtp.mail(sender), f"the sender {sender}")
    for _, address in getaddresses([message[name] for name in ("To", "Cc", "Bcc") if name in message]):
        require(smtp.rcpt(address), f"the recipient {address}")
    del message["Bcc"]
    require(smtp.data(message.as_bytes()), "the message")
