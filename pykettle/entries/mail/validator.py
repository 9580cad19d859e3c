import polars as pl

from pykettle.engine import Entry, Result, entry, setting
from pykettle.errors import KettleError
from pykettle.net.address_check import AddressCheck


@entry("MAIL_VALIDATOR")
class MailValidator(Entry, AddressCheck):
    """True if e-mail addresses, separated by spaces, are well formed and, if asked, a mail server accepts them."""

    addresses: str = setting("emailAddress", variables=True)

    def execute(self, result: Result) -> None:
        if self.ask_server and not self.sender:
            raise KettleError("asking a server needs a sender's address")
        for address in self.addresses.rstrip(" ").split(" "):
            if fault := self.faults(pl.Series([address]), pl.Series([self.server]))[0]:
                raise KettleError(fault)
        result.succeed()
