from functools import partial

from pykettle.engine import Entry, Result, entry, setting
from pykettle.entries.stamps import inserted, stamp
from pykettle.errors import KettleError, Unsupported
from pykettle.files.paths import shown
from pykettle.files.streams import replacing
from pykettle.steps.documents.stylesheets import OutputProperty, Parameter, Stylesheet
from pykettle.steps.documents.xml_parsing import XmlReader, read_program
from pykettle.values import charsets

_NEW_NAME, _LEAVE, _FAIL = range(3)


@entry("XSLT")
class XsltEntry(Entry):
    """Transforms an XML file with an XSLT 1.0 stylesheet."""

    xml_file: str = setting("xmlfilename", variables=True, role="reads_file")
    stylesheet_file: str = setting("xslfilename", variables=True, role="reads_file")
    output_file: str = setting("outputfilename", variables=True, role="writes_file")
    from_rows: bool = setting("filenamesfromprevious")
    if_exists: int = setting("iffileexists", default=-1)  # 0 takes a new name, 1 does nothing, 2 fails
    adds_to_result: bool = setting("addfiletoresult")
    parameters: list[Parameter] = setting("parameters/parameter")
    properties: list[OutputProperty] = setting("outputproperties/outputproperty")

    ignores = ("xsltfactory",)

    def execute(self, result: Result) -> None:
        own = [[self.xml_file, self.stylesheet_file, self.output_file]]
        given = ([row.text(at).item() for at in range(min(len(row.layout), 3))] for row in result.each_row())
        result.errors = result.lines.written = 0
        for names in given if self.from_rows else own:
            try:
                if len(names) < 3 or not all(names):
                    raise KettleError("the XML file, the stylesheet and the output file must all be named")
                self._transform(result, *names)
                result.lines.written += 1
            except Unsupported:
                raise
            except (KettleError, OSError) as error:
                self.report(error)
                result.errors += 1
        result.ok = not result.errors

    def _transform(self, result: Result, xml_name: str, stylesheet_name: str, output_name: str) -> None:
        stylesheet = Stylesheet(read_program(self.path(stylesheet_name)), self.properties)
        source, output = self.path(xml_name), self.path(output_name, writing=True)
        tree = XmlReader().file(source.open("rb"), shown(source))
        if output.exists():
            if self.if_exists == _FAIL:
                raise KettleError(f"{shown(output)} exists already")
            if self.if_exists == _LEAVE:
                return
            if self.if_exists == _NEW_NAME:
                suffix = stamp(self.run.now(), "_yyyyMMdd_HHmmssSSS")
                output = self.path(inserted(output_name, suffix, output_name[-4:].startswith(".")), writing=True)
        text = self.interruptibly(partial(stylesheet.apply, tree, {each.name: each.source for each in self.parameters}))
        with replacing(output) as file:
            file.write(charsets.encode(text, stylesheet.encoding))
        if self.adds_to_result:
            result.files[output] = self.result_file(output)
