import hmac
import json
import socket
import time
from contextlib import closing
from hashlib import sha256
from http.client import HTTPConnection

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.thunderbird.door import open_door
from iqe.daemon.thunderbird.pairing import CODE_SECONDS, CODE_TRIES, LOOPBACK, Pairing
from support.bridge import encoded, frame
from support.letters import letter

ADD_ON = "moz-extension://0b1c2d3e"
REQUEST = frame("summarize", raw=encoded(letter("Office move")))


class Door:
    def __init__(self, home):
        self.pairing = Pairing(home)
        self.code = self.pairing.new_code()

    def post(self, path, body, method="POST", **headers):
        with closing(HTTPConnection(LOOPBACK, self.pairing.port(), timeout=120)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, named)
            response = connection.getresponse()
            return response, json.loads(response.read())


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("door"))
    door = Door(home)
    with open_door(home):
        typed = f" {door.code.lower().replace('-', ' ')}\n"
        door.token = door.post("/pair", json.dumps({"code": typed}))[1]["token"]
        door.key = {"Authorization": f"Bearer {door.token}"}
        yield door


def test_a_paired_add_on_gets_the_bridges_replies(door):
    preflight, _ = door.post("/bridge", None, "OPTIONS", Origin=ADD_ON)
    response, reply = door.post("/bridge", REQUEST, Origin=ADD_ON, **door.key)

    assert (preflight.status, response.status, reply["length"]) == (200, 200, 3)
    assert response.headers["Access-Control-Allow-Origin"] == ADD_ON
    assert door.post("/bridge", b"{", **door.key)[1]["error"] == "malformed"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "rebound.example.org"}, 403),
        ({"Origin": "https://page.example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content_Length": "-1"}, 411),
        ({"Content_Length": str(49 << 20)}, 413),
        ({"Content_Length": "9" * 5000}, 413),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_door_turns_away(door, headers, status):
    response, refusal = door.post("/bridge", b"", **door.key | headers)

    assert response.status == status
    assert refusal["detail"]
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_silent_caller_holds_nobody_up(door):
    with socket.create_connection((LOOPBACK, door.pairing.port())):
        assert door.post("/bridge", REQUEST, **door.key)[1]["length"] == 3


def test_a_code_works_once_and_no_secret_is_kept(door):
    assert door.post("/pair", json.dumps({"code": door.code}))[0].status == 401
    assert door.token not in door.pairing.path.read_text()


def proof(secret, challenge):
    return hmac.new(sha256(secret.encode()).digest(), challenge.encode(), sha256).hexdigest()


def test_the_door_proves_to_anyone_that_it_knows_the_token_and_the_live_code(door):
    def proofs(challenge):
        return door.post("/prove", json.dumps({"challenge": challenge}))[1]["proofs"]

    assert proofs("one") == [proof(door.token, "one")]
    code = door.pairing.new_code().replace("-", "")
    assert proofs("two") == [proof(door.token, "two"), proof(code, "two")]


def test_a_code_lapses_with_time_and_with_wrong_tries(home, monkeypatch):
    pairing = Pairing(home)
    code = pairing.new_code()
    assert not any(pairing.redeem("guess") for _ in range(CODE_TRIES))
    assert not pairing.redeem(code)

    code, later = pairing.new_code(), time.time() + CODE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not pairing.redeem(code)


def test_forgetting_or_damage_shuts_every_add_on_out(home):
    pairing = Pairing(home)
    for spoil in (pairing.forget, lambda: pairing.path.write_text("[")):
        token = pairing.redeem(pairing.new_code())
        assert pairing.admits(token)
        spoil()
        assert not pairing.admits(token)


def test_a_taken_port_is_told_the_remedy(home):
    Pairing(home).new_code()

    with open_door(home), pytest.raises(IqeError, match="pair --forget"), open_door(home):
        pass
