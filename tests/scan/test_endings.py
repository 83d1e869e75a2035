"""How a replayed handler ends: with an apology for an error, or before its work has."""

import pytest

from tests.scan.desk import LIST, OPEN, desk

SERVICES = """
@Injectable()
export class Rooms {
  constructor(private readonly db: PrismaClient) {}
  async book() { await this.db.room.create({}); }
  async clean() { await this.db.chore.create({}); }
}
async function report(respond, work) { await respond(`${await work}`); }
"""
BOOK, CLEAN, SORRY = "await this.rooms.book();", "await this.rooms.clean();", "await respond('Sorry.');"


def replay_of(root, body):
    parts = {"top": SERVICES, "inject": "private readonly rooms: Rooms", "provide": "Rooms"}
    return desk(root, body, {"binding": "replay"}, **parts)["/desk"].replay


@pytest.mark.parametrize(
    ("body", "methods"),
    [
        (f"try {{ {BOOK} {CLEAN} }} catch {{ {SORRY} }}", ["book", "clean"]),
        (f"try {{ {BOOK} }} catch {{ {SORRY} return; }} {CLEAN}", ["book"]),
        (f"try {{ {CLEAN} }} catch {{ {SORRY} }} {BOOK}", []),
        (f"try {{ {BOOK} try {{ {CLEAN} }} catch {{}} }} catch {{ {SORRY} }}", ["book"]),
        (f"try {{ await Promise.allSettled([this.rooms.book(), this.rooms.clean()]); }} catch {{ {SORRY} }}", []),
        (f"{BOOK} await respond('Booked.'); try {{ {CLEAN} }} catch {{ return; }}", []),
        (f"{BOOK} await Promise.all([1, 2].map(async () => {{ try {{ {CLEAN} }} catch {{ return null; }} }}));", []),
        (f"try {{ {BOOK} {CLEAN} }} catch {{ return 'Sorry.'; }}", ["book", "clean"]),
    ],
)
def test_an_error_is_a_failure_only_where_the_handler_gives_up(tmp_path, body, methods):
    assert [each.path[0] for each in replay_of(tmp_path, body).fails_with] == methods


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("report(respond, this.rooms.book());", True),
        ("void report(respond, this.rooms.book()).catch(console.error);", True),
        ("this.rooms.book().then(() => respond('Booked.'));", True),
        ("setTimeout(() => respond('Booked.'), 2_000);", True),
        ("setTimeout(async () => respond('Time to leave.'), 3_600_000);", False),
        ("await report(respond, this.rooms.book());", False),
        ("await report<void>(respond, this.rooms.book());", False),
        ("await this.rooms.book().then(() => respond('Booked.'));", False),
        ("return report(respond, this.rooms.book());", False),
        ("void this.rooms.clean(); await respond('Done.');", False),
        (f"{LIST} {OPEN} await respond('Done.');", False),
    ],
)
def test_only_unawaited_work_that_sends_a_message_is_waited_for(tmp_path, body, expected):
    assert replay_of(tmp_path, body).speaks_later is expected
