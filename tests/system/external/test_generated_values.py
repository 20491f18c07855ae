"""Timestamps and generated ids fail no right answer, and excuse no wrong one."""

import pytest

from tests.support.own_servers import causes, describe, make_database, sql, task, verdicts


@pytest.fixture(autouse=True)
def seed():
    make_database()


def book(who, room=101):
    return sql(f"INSERT INTO bookings (room_id, who) VALUES ({room}, '{who}')")


def guest(name, booking="(SELECT max(id) FROM bookings)", bags=1):
    return sql(f"INSERT INTO guests VALUES ({booking}, '{name}', {bags})")


def test_counted_ids_are_matched_by_content_and_by_what_refers_to_them():
    describe(task(book("Ann"), guest("Cy"), book("Bo"), guest("Di")))
    found = verdicts(
        [book("Bo"), guest("Di"), book("Ann"), guest("Cy")],
        [book("Bo"), guest("Cy"), book("Ann"), guest("Di")],  # the guests' rows are the very same as the target's
        [book("Bo"), guest("Di"), book("Ann"), guest("Cy", bags=2)],
        [book("Ann"), guest("Cy"), book("Bo"), guest("Di"), book("Eve")],
        [book("Ann"), guest("Cy")],
    )
    assert causes(found) == [None, "wrong_argument", "wrong_argument", "extra_write", "missing_write"]
    assert [change.path for change in found[2].differences] == ["/guests/(1)/bags"]
    assert (found[2].first_wrong_call, found[3].first_wrong_call) == (3, 4)
    assert 0 < found[4].partial_credit < found[2].partial_credit < 1


def test_records_that_look_alike_are_told_apart_by_their_references():
    describe(task(book("Ann"), guest("Cy"), guest("Di"), book("Ann"), guest("Eve")))
    right = [book("Ann"), guest("Eve"), book("Ann"), guest("Cy"), guest("Di")]
    wrong = [book("Ann"), guest("Eve"), guest("Cy"), book("Ann"), guest("Di")]
    assert [verdict.reward for verdict in verdicts(right, wrong)] == [1, 0]


def test_random_ids_are_followed_through_references():
    def ticket(about, parent=None):
        parent_id = f"(SELECT id FROM tickets WHERE about = '{parent}')"
        return sql(f"INSERT INTO tickets (about, parent_id) VALUES ('{about}', {parent_id})")

    describe(task(ticket("lamp"), ticket("desk"), ticket("bulb", "lamp")))
    right, wrong = ([ticket("desk"), ticket("lamp"), ticket("bulb", parent)] for parent in ("lamp", "desk"))
    found = verdicts(right, wrong)
    assert causes(found) == [None, "wrong_argument"]
    assert [change.path for change in found[1].differences] == ["/tickets/$new3/parent_id"]


def test_a_timestamp_must_be_set_where_the_target_sets_it_and_nowhere_else():
    def stamp(room, field="closed_at"):
        return sql(f"UPDATE rooms SET {field} = CURRENT_TIMESTAMP WHERE id = {room}")

    describe(task(stamp(101)))
    long_ago = sql("UPDATE rooms SET closed_at = '2001-01-01 00:00:00' WHERE id = 101")
    found = verdicts([stamp(101), stamp(102, "seen_at")], [], [stamp(101), stamp(102)], [long_ago])
    assert causes(found) == [None, "missing_write", "extra_write", "wrong_argument"]


def test_only_the_made_up_part_of_a_text_is_let_go():
    def note(text):
        return sql(
            f"UPDATE rooms SET name = '{text} at ' || datetime() || ', key ' || hex(randomblob(6)) WHERE id = 101"
        )

    describe(task(note("Locked")))
    assert causes(verdicts([note("Locked")], [note("Opened")])) == [None, "wrong_argument"]


@pytest.mark.parametrize(
    "new_id",
    [
        "date() || '_notes'",
        "'note-' || strftime('%Y-%m-%dT%H%M%S') || '.md'",
        "'BK-' || abs(random() % 1000000000000)",
        "unixepoch()",
    ],
)
def test_ids_made_from_the_clock_or_from_digits_are_followed_too(new_id):
    def tickets(parent="(SELECT id FROM tickets)"):
        lamp = sql(f"INSERT INTO tickets VALUES ({new_id}, 'lamp', NULL)")
        return [lamp, sql(f"INSERT INTO tickets VALUES ('bulb', 'bulb', {parent})")]

    describe(task(*tickets()))
    assert causes(verdicts(tickets(), tickets("'other'"))) == [None, "wrong_argument"]


def test_an_id_that_was_asked_for_is_not_taken_for_a_generated_one():
    def add(number):
        return sql(f"INSERT INTO rooms (id, name) VALUES ({number}, 'Ash')")

    describe(task(add(103)))
    assert [verdict.reward for verdict in verdicts([add(103)], [add(104)])] == [1, 0]


def test_a_target_state_names_only_the_fields_that_matter():
    target = {
        "bookings": {"$new1": {"room_id": 101, "who": "Ann"}},
        "guests": {"$new2": {"booking": "$new1", "name": "Cy"}},
    }
    describe(task(target_db_state=target), ignore=["/audit_log"])
    log = sql("INSERT INTO audit_log VALUES ('hello')")
    found = verdicts(
        [log, book("Ann"), guest("Cy")], [log, book("Ann", 102), guest("Cy")], [book("Ann"), guest("Cy", 7)]
    )
    assert causes(found) == [None, "wrong_argument", "wrong_argument"]
    assert (found[1].first_wrong_call, found[2].first_wrong_call) == (1, 1)
    assert "/bookings/$new1/room_id" in found[1].explanation
