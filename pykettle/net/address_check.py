"""Whether an e-mail address is well formed, and whether a mail server takes it."""

from functools import partial
from typing import ClassVar

import polars as pl

from pykettle.engine import setting
from pykettle.engine.component import Component
from pykettle.errors import explain, import_extra
from pykettle.values.columns import only
from pykettle.values.text import map_rows

# The syntax that Commons Validator 1.3 allows.
_CHARACTER = r"""[!-~&&[^()<>@,;:'\\".\[\]]]"""
_WORD = rf"""(?:(?:{_CHARACTER}|')+|"[[:ascii:]&&[^"\r\n]]*")"""
_BYTE = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_ADDRESS = (
    rf"\A[ \t]*{_WORD}(?:\.{_WORD})*@(?:\[{_BYTE}(?:\.{_BYTE}){{3}}\]|(?:{_CHARACTER}+\.)+[a-zA-Z]{{2,}}[ \t]*)\z"
)


class AddressCheck(Component):
    smtp_port: ClassVar[int] = 25

    ask_server: bool = setting("smtpCheck")
    timeout_ms: int = setting("timeout", variables=True)
    sender: str = setting("emailSender", variables=True)
    server: str = setting("defaultSMTP", variables=True)

    def faults(self, addresses: pl.Series, servers: pl.Series) -> pl.Series:
        """What is wrong with each address, or null. Where its server is empty, its domain's are asked."""
        well_formed = addresses.str.contains(_ADDRESS)
        faults = only("Malformed address " + addresses + "!", ~well_formed)
        faults = faults.set(addresses == "", "Email address is empty!")
        if self.ask_server:
            faults = faults.fill_null(map_rows([only(addresses, well_formed), servers], self._refusal, pl.String()))
        return faults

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
