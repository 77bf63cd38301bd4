"""A real Dovecot on loopback ports, with its config and mail in a temporary folder."""

import grp
import os
import pwd
import shlex
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import trustme
from imapclient import IMAPClient

from support.programs import require

HOST = "127.0.0.1"
USER = "ada@example.org"
PASSWORD = "correct-horse"

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/dovecot.log
protocols = imap
listen = {host}
ssl = yes
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
disable_plaintext_auth = no
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
auth_username_chars =
default_internal_user = {owner}
default_internal_group = {group}
default_login_user = {owner}
first_valid_uid = 1
first_valid_gid = 0
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = passwd-file
  args = {root}/passwords
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={mail}
}}
namespace inbox {{
  inbox = yes
  separator = /
{mailboxes}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
# Two have names that say nothing, so that only their flags can tell their use.
SPECIAL_FOLDERS = {
    "Sent": "Sent",
    "Junk": "Junk",
    "Trash": "Trash",
    "Drafts": "Drafts",
    "Outgoing": "Sent",
    "Bin": "Trash",
}


class Dovecot:
    """`with Dovecot() as server`. `port` takes STARTTLS or plain text, `tls_port` takes TLS."""

    host = HOST

    def __init__(self, password=PASSWORD, mail=None, user=USER):
        """`mail` is a folder in which the mail outlasts the server."""
        self._mail = mail
        self.user = user
        self.password = password
        self._numbers = count()

    def __enter__(self):
        with ExitStack() as stack:
            # Not under pytest's folder: socket paths are short, and Dovecot's user must get in.
            self.root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dovecot")))
            self.ca_file = self.root / "ca.pem"
            self.port, self.tls_port = _free_ports(2)
            self._configure()
            program = require("dovecot", "dovecot-imapd")
            process = subprocess.Popen([program, "-F", "-c", self.root / "dovecot.conf"])
            stack.callback(process.wait)
            stack.callback(process.terminate)
            self._wait_until_ready(process)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def account_options(self, security="tls"):
        """Return the options of `account add` that reach this server."""
        return [
            *("--host", HOST, "--user", self.user, "--security", security),
            *("--port", str(self.tls_port if security == "tls" else self.port)),
            *("--ca-file", str(self.ca_file)),
            *("--password-command", f"echo {shlex.quote(self.password)}"),
        ]

    @contextmanager
    def client(self):
        with IMAPClient(HOST, self.port, ssl=False, timeout=120) as client:
            client.plain_login(self.user, self.password)
            yield client

    def append(self, *messages, folder="INBOX", flags=()):
        """Put messages into a folder over IMAP, creating it if need be."""
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in messages:
                client.append(folder, raw, flags)

    def delete(self, *uids, folder="INBOX"):
        with self.client() as client:
            client.select_folder(folder)
            client.delete_messages(uids)
            client.expunge()

    def move(self, *uids, to, folder="INBOX"):
        with self.client() as client:
            if not client.folder_exists(to):
                client.create_folder(to)
            client.select_folder(folder)
            client.move(uids, to)

    def deliver(self, messages):
        """Put many messages into the inbox quickly, as Maildir files."""
        with self.client() as client:
            client.select_folder("INBOX", readonly=True)
        for raw in messages:
            # Named as Dovecot's own delivery would, with the size on disk and on the wire.
            wire = len(raw) + raw.count(b"\n") - raw.count(b"\r\n")
            name = f"{10**9 + next(self._numbers)}.delivered,S={len(raw)},W={wire}:2,"
            path = self._mail / "Maildir/cur" / name
            path.write_bytes(raw)
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def flags(self):
        """Return every message's flags by folder and UID. \\Recent shows a SELECT too."""
        found = {}
        with self.client() as client:
            for folder_flags, _, folder in client.list_folders():
                if b"\\Noselect" not in folder_flags:
                    client.select_folder(folder, readonly=True)
                    uids = client.search()
                    for start in range(0, len(uids), 1000):  # Dovecot limits a command's length.
                        for uid, flags in client.get_flags(uids[start : start + 1000]).items():
                            found[folder, uid] = set(flags)
        return found

    def _configure(self):
        # Dovecot refuses to serve mail as root.
        owner = self._owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.root.chmod(0o755)
        self._mail = self._mail or self.root / "mail"
        self._mail.mkdir(exist_ok=True)
        os.chown(self._mail, owner.pw_uid, owner.pw_gid)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert(HOST)
        certificate.private_key_and_cert_chain_pem.write_to_path(self.root / "server.pem")
        (self.root / "passwords").write_text(f"{self.user}:{{PLAIN}}{self.password}\n", "utf-8")
        (self.root / "passwords").chmod(0o644)
        mailboxes = "\n".join(
            f"  mailbox {name} {{\n    special_use = \\{use}\n  }}"
            for name, use in SPECIAL_FOLDERS.items()
        )
        config = CONFIG.format(
            root=self.root,
            mail=self._mail,
            host=HOST,
            port=self.port,
            tls_port=self.tls_port,
            owner=owner.pw_name,
            group=grp.getgrgid(owner.pw_gid).gr_name,
            uid=owner.pw_uid,
            gid=owner.pw_gid,
            mailboxes=mailboxes,
        )
        (self.root / "dovecot.conf").write_text(config)

    def _wait_until_ready(self, process):
        deadline = time.monotonic() + 30
        while process.poll() is None and time.monotonic() < deadline:
            try:
                with self.client():
                    return
            except OSError:
                time.sleep(0.02)
        log = self.root / "dovecot.log"
        raise RuntimeError(f"Dovecot did not start: {log.read_text() if log.exists() else ''}")


def _free_ports(number):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(number)]
        return [listener.getsockname()[1] for listener in listeners]
