"""What Kettle takes from the machine: Java's system properties, kettle.properties, the locale and the zone."""

import getpass
import locale
import os
import platform
import tempfile
import warnings
from pathlib import Path

from pykettle.engine.options import Options
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError, LoadError
from pykettle.files.paths import kettle_folder
from pykettle.model.properties import parse_properties
from pykettle.values import Conventions
from pykettle.values.charsets import codec
from pykettle.values.zones import is_known


def find_configuration(name: str) -> Path | None:
    return next((path for path in (Path.cwd() / name, kettle_folder() / name) if path.is_file()), None)


def read_system(options: Options) -> tuple[Variables, Conventions]:
    """The variables that every job and transformation of a run starts from, and the run's conventions."""
    language, _, country = (options.locale or _machine_locale()).replace("-", "_").partition("_")
    zone, encoding = options.timezone or _machine_zone(), options.encoding or locale.getencoding()
    try:
        codec(encoding)
    except KettleError as error:
        raise LoadError(str(error)) from None
    if not is_known(zone):
        raise LoadError(f"the time zone {zone!r} is not known; set timezone in pykettle.toml, as in Asia/Shanghai")
    properties = Variables(
        {
            "file.encoding": encoding,
            "file.separator": os.sep,
            "java.io.tmpdir": tempfile.gettempdir(),
            "line.separator": os.linesep,
            "os.arch": platform.machine().lower().replace("x86_64", "amd64"),
            "os.name": platform.system().replace("Darwin", "Mac OS X"),
            "os.version": platform.release(),
            "path.separator": os.pathsep,
            "user.country": country,
            "user.dir": str(options.working_folder or Path.cwd()),
            "user.home": str(Path.home()),
            "user.language": language,
            "user.name": _user_name(),
            "user.timezone": zone,
            "Internal.Kettle.Version": "9.3.0.0",
            "Internal.Kettle.Build.Version": "9.3.0.0",
            "Internal.Kettle.Build.Date": "2021-09-01 00.00.00",
            "Internal.Cluster.Size": "1",
            "Internal.Slave.Transformation.Number": "0",
            "Internal.Slave.Server.Name": "slave-trans-name",
        }
    )
    if options.read_kettle_properties and (path := find_configuration("kettle.properties")):
        for name, value in parse_properties(path.read_text("latin-1")).items():  # as Java reads such a file
            properties[name] = properties.substitute(value)
    properties.update(options.variables)
    return properties, Conventions(
        f"{language}_{country}".strip("_"), zone, encoding, options.replace_characters, properties, options.clock
    )


def _machine_locale() -> str:
    with warnings.catch_warnings(action="ignore"):  # deprecated in 3.11, restored in 3.15; nothing else serves Windows
        try:
            name = locale.getdefaultlocale(("LC_ALL", "LC_MESSAGES", "LANG"))[0]
        except ValueError:
            name = None
    return name if name and name != "C" else "en_US"


def _machine_zone() -> str:
    import tzlocal

    with warnings.catch_warnings(action="ignore"):
        return tzlocal.get_localzone_name() or "UTC"


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "?"
