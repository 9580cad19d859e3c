from pykettle.engine import MapStep, setting, step
from pykettle.errors import KettleError
from pykettle.net.address_check import AddressCheck
from pykettle.values import Batch, Field, Layout, Type


@step("MailValidator")
class MailValidator(MapStep, AddressCheck):
    """Checks the form of e-mail addresses and, if asked to, whether a mail server accepts them."""

    error_code = "MailValidator001"
    ignores = ("defaultSMTPField",)

    field: str = setting("emailfield", role="input_field")
    result_field: str = setting("resultfieldname", variables=True)
    result_as_text: bool = setting("ResultAsString")
    valid_text: str = setting("emailValideMsg", variables=True)
    invalid_text: str = setting("emailNotValideMsg", variables=True)
    errors_field: str = setting("errorsFieldName", variables=True)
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
        in_field = self.ask_server and self.server_is_field
        servers = batch.text(self.server) if in_field else batch.constant(self.server, Type.STRING)
        errors = self.faults(batch.text(self.field).fill_null(""), servers.fill_null(""))
        result = errors.is_null()
        if self.result_as_text:
            result = result.replace_strict({True: self.valid_text, False: self.invalid_text})
        return batch.extended(self.outgoing, [result, errors] if self.errors_field else [result])
