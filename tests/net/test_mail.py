import email
import email.policy
import io
import socket
import ssl
import zipfile
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from pykettle.model.passwords import encrypt
from tests.kit import entry, error_hop, grid, rows, step
from tests.net.certificates import self_signed


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"


@contextmanager
def smtp_server(**options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    inbox = Inbox()
    controller = Controller(inbox, hostname="127.0.0.1", port=port, **options)
    controller.start()
    try:
        yield inbox, port
    finally:
        controller.stop()


def mail_entry(port, **settings):
    return entry(
        "Tell",
        "MAIL",
        server="127.0.0.1",
        port=port,
        replyto="etl@example.com",
        destination="a@example.com",
        **settings,
    )


def test_the_entry_reports_on_the_job_and_attaches_result_files(plain_lab):
    (report := plain_lab.folder / "报表.csv").write_text("a,b")
    remember = entry("Remember", "ADD_RESULT_FILENAMES", fields={"field": {"name": report}})
    with smtp_server() as (inbox, port):
        settings = {
            "subject": "完成 ${N}\nBcc: x@example.com",
            "replytoname": "夜间, 任务",
            "destinationBCc": "b@example.com c@example.com",
        }
        files = {"include_files": True, "filetypes": {"filetype": "GENERAL"}, "zip_files": True, "zip_name": "all.zip"}
        plain_lab.run(
            plain_lab.job(remember, mail_entry(port, comment="Hello", **settings, **files)), variables={"N": 7}
        ).check()
    [(recipients, message)] = inbox
    assert recipients == ["a@example.com", "b@example.com", "c@example.com"]
    assert (message["Subject"], message["Bcc"]) == ("完成 7 Bcc: x@example.com", None)
    assert message["From"].addresses[0].display_name == "夜间, 任务"
    text = message.get_body().get_content()
    assert text.startswith("Hello") and "Errors               : 0" in text and "main : Remember : [result=true]" in text
    [attachment] = message.iter_attachments()
    assert zipfile.ZipFile(io.BytesIO(attachment.get_content())).read("报表.csv") == b"a,b"


def test_html_mail_embeds_its_images(plain_lab):
    (logo := plain_lab.folder / "logo.png").write_bytes(b"\x89PNG")
    images = {"embeddedimage": {"image_name": logo, "content_id": "logo"}}
    with smtp_server() as (inbox, port):
        mail = mail_entry(
            port,
            use_HTML=True,
            encoding="GBK",
            only_comment=True,
            comment='图<img src="cid:logo">',
            embeddedimages=images,
        )
        plain_lab.run(plain_lab.job(mail)).check()
    body, image = inbox[0][1].iter_parts()
    assert (body.get_content().strip(), body.get_content_charset()) == ('图<img src="cid:logo">', "gbk")
    assert (image["Content-ID"], image.get_content()) == ("<logo>", b"\x89PNG")


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("security", ["TLS", "SSL"])
def test_a_login_goes_only_over_verified_tls(plain_lab, monkeypatch, security):
    self_signed(pem := plain_lab.folder / "server.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def authenticator(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"ann", b"s3cret"))

    options = {"tls_context": context} if security == "TLS" else {"ssl_context": context, "auth_require_tls": False}
    login = {"use_auth": True, "auth_user": "ann", "auth_password": f"Encrypted {encrypt('s3cret')}"}
    with smtp_server(authenticator=authenticator, **options) as (inbox, port):
        job = plain_lab.job(mail_entry(port, use_secure_auth=True, secureconnectiontype=security, **login))
        assert "certificate verify failed" in plain_lab.run(job).errors[0]
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        plain_lab.run(job).check()
    assert len(inbox) == 1


def test_tls_is_never_dropped(plain_lab):
    with smtp_server() as (inbox, port):
        outcome = plain_lab.run(plain_lab.job(mail_entry(port, use_secure_auth=True, secureconnectiontype="TLS")))
    assert "STARTTLS" in outcome.errors[0] and not inbox


def test_the_step_sends_a_mail_for_each_row_and_rejects_refused_ones(lab):
    for name in ("a.txt", "b.log"):
        (lab.folder / name).write_text(name)
    fields = {
        "server": "host",
        "port": "port",
        "replyto": "sender",
        "destination": "to",
        "subject": "to",
        "comment": "host",
    }
    mail = step("send", "Mail", sourcefilefoldername=lab.folder, sourcewildcard=r".*\.txt", **fields)
    with smtp_server() as (inbox, port):
        lines = [
            ("127.0.0.1", port, "etl@example.com", to)
            for to in ("a@example.com", "b@example.com nobody@example.com", "oops")
        ]
        steps = grid("in", "host, port Integer, sender, to", *lines), mail, step("bad", "Dummy")
        outcome = lab.run(
            lab.transformation(*steps, step_error_handling=error_hop("send", "bad", descriptions_valuename="why"))
        )
    [(recipients, message)] = inbox
    assert (recipients, [each.get_filename() for each in message.iter_attachments()]) == (["a@example.com"], ["a.txt"])
    refused, malformed = (row[-1] for row in rows(outcome.check(), "bad"))
    assert "nobody@example.com: 550" in refused and "'oops' is not a mail address" in malformed
