import os
import random
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from pykettle.cli.flags import UsageError, parse_flags
from pykettle.cli.main import dispatch
from pykettle.errors import KettleError
from pykettle.model.repository import Repository
from tests.job_kit import say
from tests.kit import entry, grid, step, xml

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they run the .sh scripts")


@pytest.fixture
def home(plain_lab):
    """A folder with kitchen.sh and pan.sh, and a file repository named etl."""
    lab = plain_lab
    assert dispatch(["scripts", str(lab.folder / "pdi")]) == 0
    listed = [{"name": "etl", "base_directory": lab.folder / "repo"}, {"name": "db", "id": "KettleDatabaseRepository"}]
    lab.save(".kettle/repositories.xml", {"repositories": {"repository": listed}})
    child = entry("child", "TRANS", specification_method="rep_name", directory="/daily", transname="load")
    lab.job(say("say", "day ${DAY}"), child, name="repo/daily/all", parameters={"DAY": "none"})
    lab.transformation(grid("grid", "a", "x"), step("end", "Dummy"), name="repo/daily/load")
    lab.job(say("say", "day ${DAY}"), name="plain", parameters={"DAY": "none"})
    return lab.folder


def run(home, line, **environment):
    done = subprocess.run(
        ["sh", "-c", f"{home}/pdi/{line}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=home,
        env=os.environ | environment,
    )
    return done.returncode, done.stdout


def airflow(program, rep, directory, name, file=None):
    """The line that airflow-pentaho-plugin's operators build, with their defaults."""
    line = f"{program}.sh -rep={rep} -user=admin -pass=s3cret -dir={directory}"
    line += f" -{'job' if program == 'kitchen' else 'trans'}={name}"
    line += " -level=Basic -logfile=/dev/stdout -safemode=false -maxloglines=0 -maxlogtimeout=0"
    return line + (f" -file={file} -norep=true" if file else "") + " -param:DAY=a=b"


@pytest.mark.parametrize(
    ("line", "once"),
    [
        (airflow("kitchen", "etl", "/daily", "all"), "@day a=b"),
        (airflow("kitchen", None, None, None, "plain.kjb"), "@day a=b"),
        (airflow("pan", "etl", "/daily", "load"), "end.0 - Finished processing"),
        (airflow("pan", None, None, None, "repo/daily/load.ktr"), "end.0 - Finished processing"),
    ],
)
def test_airflows_command_lines(home, line, once):
    status, output = run(home, line)
    assert (status, output.count(once)) == (0, 1), output
    assert "error" not in output.lower()
    assert "s3cret" not in output
    assert "Processing ended after" in output.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "status", "text"),
    [
        ("kitchen.sh", 9, "usage: kitchen"),
        ("kitchen.sh -file=none.kjb", 7, "none.kjb"),
        ("pan.sh -file=none.ktr", 1, "none.ktr"),
        ("pan.sh -rep=other -trans=load", 7, "no repository 'other'"),
        ("kitchen.sh -rep=db -job=all", 8, "pykettle unpack"),
        ("kitchen.sh -file=repo/daily/all.kjb", 1, "pass -rep"),
        ("kitchen.sh /file:plain.kjb -listparam -param:DAY=x", 7, "Parameter: DAY=x, default=none : \n"),
        ("kitchen.sh -rep etl -dir /daily -listjobs", 0, "all\n"),
        ("pan.sh -rep=etl -listdir", 0, "daily\n"),
        ("pan.sh -listrep", 0, "#1 : etl"),
    ],
)
def test_exit_statuses(home, line, status, text):
    found, output = run(home, line)
    assert (found, text in output) == (status, True), output


def test_the_log_file_is_appended_to_and_java_options_set_variables(plain_lab, home):
    plain_lab.job(say("say", "${COLOUR}"), name="colour")
    (home / "run.log").write_text("before\n")
    _, output = run(home, "kitchen.sh -file=colour.kjb -logfile=run.log", PENTAHO_DI_JAVA_OPTIONS="-Xmx2g -DCOLOUR=red")
    assert "@red" in output
    assert (home / "run.log").read_text() == "before\n" + output


def test_flags():
    flags = parse_flags(
        ["/file:C:\\a.kjb", "-level", "Debug", "-param", "A=1", "-param:A=2", "-norep", "-x=1", "y"], "job"
    )
    assert flags.values == {"file": "C:\\a.kjb", "level": "Debug", "norep": "Y"}
    assert (flags.parameters, flags.arguments) == ({"A": "1"}, ["-x=1", "y"])
    for words in (["-file"], ["-param:A"]):
        with pytest.raises(UsageError):
            parse_flags(words, "job")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_its_processes_and_its_temporary_files(plain_lab, home, number):
    os.mkfifo(home / "held")
    (home / "tmp").mkdir()
    script = f"trap '' TERM\n(exec 3>{home}/held; sleep 600) &\nwait"
    plain_lab.job(entry("shell", "SHELL", insertScript=True, script=script), say("never"), name="long")
    environment = os.environ | {"TMPDIR": str(home / "tmp")}
    command = [home / "pdi/kitchen.sh", f"-file={home}/long.kjb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        with (home / "held").open() as held:
            process.send_signal(number)
            assert held.read() == ""  # it ends only when the script's own child has
        assert "@never" not in process.communicate(timeout=30)[0]
    assert (process.returncode, list((home / "tmp").iterdir())) == (1, [])


def test_kettles_own_scripts_are_not_overwritten(tmp_path):
    (tmp_path / "pan.sh").write_text("java")
    with pytest.raises(KettleError, match="is not pykettle's"):
        dispatch(["scripts", str(tmp_path)])
    assert [path.name for path in tmp_path.iterdir()] == ["pan.sh"]


def test_unpack_makes_a_repository_that_runs(plain_lab, home, capsys):
    def exported(file, old, new):
        return (home / "repo/daily" / file).read_text().partition("\n")[2].replace(old, new + old, 1)

    job = exported("all.kjb", "<entries>", "<directory>/中文</directory>")
    odd = xml({"job": {"name": "a/b", "directory": "/../.."}})
    transformation = exported("load.ktr", "</info>", "<directory>/daily</directory>")
    body = f"<transformations>{transformation}</transformations><jobs>{job}{odd}</jobs>"
    (home / "export.xml").write_text(f"<repository>{body}</repository>", "utf-8")
    assert dispatch(["unpack", str(home / "export.xml"), str(home / "out")]) == 0
    assert "'a/b' is saved as _/_/a_b.kjb" in capsys.readouterr().out
    assert plain_lab.run(home / "out/中文/all.kjb").ok
    with pytest.raises(KettleError, match="not empty"):
        dispatch(["unpack", str(home / "export.xml"), str(home / "out")])


def test_a_repositorys_connections(plain_lab):
    plain_lab.save("sales.kdb", {"connection": {"name": "sales", "type": "POSTGRESQL"}})
    assert [(each.name, each.type) for each in Repository(plain_lab.folder).connections] == [("sales", "POSTGRESQL")]


def test_any_words_are_flags_or_a_usage_error():
    chance = random.Random(1)
    pieces = ["-", "/", "=", ":", " ", "\n", "param", "file", "norep", "北", "A"]
    for _ in range(2000):
        words = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(chance.randrange(4))]
        with suppress(UsageError):
            assert set(parse_flags(words, "job").arguments) <= set(words)
