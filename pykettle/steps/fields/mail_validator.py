from functools import partial
from typing import ClassVar

import polars as pl

from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError, explain, import_extra
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.columns import only
from pykettle.values.text import map_rows

# The syntax that Commons Validator 1.3 allows.
_CHARACTER = r"""[!-~&&[^()<>@,;:'\\".\[\]]]"""
_WORD = rf"""(?:(?:{_CHARACTER}|')+|"[[:ascii:]&&[^"\r\n]]*")"""
_BYTE = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_ADDRESS = (
    rf"\A[ \t]*{_WORD}(?:\.{_WORD})*@(?:\[{_BYTE}(?:\.{_BYTE}){{3}}\]|(?:{_CHARACTER}+\.)+[a-zA-Z]{{2,}}[ \t]*)\z"
)


@step("MailValidator")
class MailValidator(MapStep):
    """Checks the form of e-mail addresses and, if asked to, whether a mail server accepts them."""

    error_code = "MailValidator001"
    ignores = ("defaultSMTPField",)
    smtp_port: ClassVar[int] = 25

    field: str = setting("emailfield", role="input_field")
    result_field: str = setting("resultfieldname", variables=True)
    result_as_text: bool = setting("ResultAsString")
    valid_text: str = setting("emailValideMsg", variables=True)
    invalid_text: str = setting("emailNotValideMsg", variables=True)
    errors_field: str = setting("errorsFieldName", variables=True)
    ask_server: bool = setting("smtpCheck")
    timeout_ms: int = setting("timeout", variables=True)
    sender: str = setting("emailSender", variables=True)
    server: str = setting("defaultSMTP", variables=True)
    server_is_field: bool = setting("isdynamicDefaultSMTP")

    def layout(self, incoming: Layout) -> Layout:
        result = Field(self.result_field, length=100) if self.result_as_text else Field(self.result_field, Type.BOOLEAN)
        return incoming.add(result, *[Field(self.errors_field, length=100)] * bool(self.errors_field))

    def open(self) -> None:
        if not self.result_field:
            raise KettleError("the result field has no name")

    def prepare(self, incoming: Layout) -> None:
        if self.result_as_text and not (self.valid_text and self.invalid_text):
            raise KettleError("a result as text needs one text for valid addresses and one for the others")

    def apply(self, batch: Batch) -> Batch:
        addresses = batch.text(self.field).fill_null("")
        well_formed = addresses.str.contains(_ADDRESS)
        errors = only("Malformed address " + addresses + "!", ~well_formed).set(
            addresses == "", "Email address is empty!"
        )
        if self.ask_server:
            servers = batch.text(self.server) if self.server_is_field else batch.constant(self.server, Type.STRING)
            questions = [only(addresses, well_formed), servers.fill_null("")]
            errors = errors.fill_null(map_rows(questions, self._refusal, pl.String()))
        result = errors.is_null()
        if self.result_as_text:
            result = result.replace_strict({True: self.valid_text, False: self.invalid_text})
        return batch.extended(self.outgoing, [result, errors] if self.errors_field else [result])

    def _refusal(self, address: str, server: str) -> str | None:
        """Why the last server that was asked does not take the address, if none does."""
        domain, refusal = address.partition("@")[2], None
        try:
            servers = [server] if server else self._exchangers(domain)
        except LookupError as error:
            return f"Error getting machines : {error}"
        for host in servers:
            self.run.permit("mail", f"{host}:{self.smtp_port}")
            try:
                refusal = self.interruptibly(partial(self._ask, host, domain, address))
            except (OSError, ValueError) as error:
                refusal = explain(error)
            if not refusal:
                break
        return refusal

    def _exchangers(self, domain: str) -> list[str]:
        resolver = import_extra("dns.resolver", "mail")
        self.run.permit("mail", domain)
        try:
            answer = self.interruptibly(lambda: resolver.resolve(domain, "MX", raise_on_no_answer=False))
        except import_extra("dns.exception", "mail").DNSException as error:
            raise LookupError(str(error)) from None
        return [str(record.exchange).rstrip(".") for record in answer] or [domain]

    def _ask(self, host: str, domain: str, address: str) -> str | None:
        import smtplib

        with smtplib.SMTP(host, self.smtp_port, domain, self.timeout_ms / 1000 if self.timeout_ms > 0 else 300) as smtp:
            for command, refusal in (
                (f"EHLO {domain}", "Not ESMTP"),
                (f"MAIL FROM: <{self.sender}>", "Sender rejected"),
                (f"RCPT TO: <{address}>", f"Address  : {address} is not valid!"),
            ):
                if smtp.docmd(command)[0] != 250:
                    return refusal
        return None
