import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import IO
from urllib.parse import urlsplit

from pykettle.engine import Entry, Result, Settings, entry, setting
from pykettle.errors import KettleError
from pykettle.net.http import Request, exchange, proxy_url
from pykettle.values import Field, Type, convert_value
from pykettle.values.regex import java_regex

_CHUNK_BYTES = 2**16


class Header(Settings):
    name: str = setting("header_name", variables=True)
    value: str = setting("header_value", variables=True)


@entry("HTTP")
class Http(Entry):
    """Downloads a URL to a file, after posting a file if one is named."""

    url: str = setting("url", variables=True)
    target_file: str = setting("targetfilename", variables=True, role="writes_file")
    upload_file: str = setting("uploadfilename", variables=True, role="reads_file")
    append: bool = setting("file_appended")
    add_date_and_time: bool = setting("date_time_added")
    extension: str = setting("targetfilename_extension", "targetfilename_extention", variables=True)
    for_every_row: bool = setting("run_every_row")
    url_field: str = setting("url_fieldname", default="URL")
    upload_field: str = setting("upload_fieldname", default="UPLOAD")
    target_field: str = setting("dest_fieldname", default="DESTINATION")
    username: str = setting("username", variables=True)
    password: str = setting("password", variables=True, role="password")
    proxy_host: str = setting("proxy_host", variables=True)
    proxy_port: int = setting("proxy_port", default=8080, variables=True)
    non_proxy_hosts: str = setting("non_proxy_hosts", variables=True)
    headers: list[Header] = setting("headers/header")
    add_to_result: bool = setting("addfilenameresult", default=True)

    def execute(self, result: Result) -> None:
        result.ok = False
        for url, upload, target in self._transfers(result):
            self.log.basic(f"Connecting to URL: {url.partition('?')[0]}")
            path = self.path(self._stamped(target), writing=True)
            # The target is touched only once the whole answer is here, so a failure leaves it as it was.
            with tempfile.TemporaryFile() as answer:
                self.interruptibly(partial(self._fetch, url, upload, answer))
                self.log.basic(f"Finished writing {answer.tell()} bytes to result file [{path}]")
                answer.seek(0)
                with path.open("ab" if self.append else "wb") as file:
                    shutil.copyfileobj(answer, file)
            if self.add_to_result:
                result.files[path] = self.result_file(path)
            result.ok = True

    def _transfers(self, result: Result) -> Iterator[list[str]]:
        if not self.for_every_row:
            yield [self.url, self.upload_file, self.target_file]
            return
        for row in result.each_row():
            names = self.url_field, self.upload_field, self.target_field
            yield [self.substitute(row.text(name)[0] or "") if name in row.layout else "" for name in names]

    def _stamped(self, name: str) -> str:
        if not name:
            raise KettleError("no target file is named")
        if not self.add_date_and_time:
            return name
        stamp = convert_value(self.run.now(), Field("", Type.DATE, mask="_yyyyMMdd_HHmmss"), Type.STRING)
        return f"{name}{stamp}{self.extension and '.'}{self.extension}"

    def _fetch(self, url: str, upload: str, into: IO[bytes]) -> None:
        if url.startswith("file:"):
            with self.path(url).open("rb") as file:
                return shutil.copyfileobj(file, into)
        headers = [(each.name, each.value) for each in self.headers if each.value]
        request = Request(url, headers=headers, login=self.username, password=self.password)
        if not (self.non_proxy_hosts and java_regex(self.non_proxy_hosts).match(urlsplit(url).hostname or "")):
            request.proxy = proxy_url(self.proxy_host, self.proxy_port, self.username, self.password)
        if upload:
            request.method, request.body = "POST", self.path(upload).read_bytes()
            if not any(name.lower() == "content-type" for name, _ in headers):
                headers.append(("Content-Type", "application/x-www-form-urlencoded"))
        with exchange(self.run, request) as response:
            if response.status_code != 200:
                raise KettleError(f"{url.partition('?')[0]} answers with status {response.status_code}")
            return into.writelines(response.iter_content(_CHUNK_BYTES))
