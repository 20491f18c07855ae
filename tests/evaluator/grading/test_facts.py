import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.grading.facts import stated


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("4", "You may bring **4** bags."),
        ("4", "Four suitcases in all."),
        ("4", "- Free bags: 4"),
        ("4", "2 each, so 2 x 2 = 4."),
        ("4", "4."),
        ("1", "One bag is free."),
        ("21", "twenty-one days"),
        ("1250", "one thousand two hundred and fifty dollars"),
        ("1286", "$1,286.00"),
        ("481.5", "$481.50"),
        ("54.04", "a refund of -$54.04."),
        ("327", "They hold $327, $1,000 and $5."),
        ("3.5", "3.5GB are left"),
        ("64GB", "the 64 GB model"),
        ("20 hours", "a 20-hour battery"),
        ("refund", "It was refunded."),
        ("943 Maple Drive", "943 maple drive, Suite 356"),
        ("#W123", "order W123"),
        ("4", "You get _4_ bags."),
        ("4", "Up to 4, or 5 if you pay."),
        ("4", "Up to 4 may be checked."),
        ("4", "\uff14 bags"),
        ("38", "the $38 March bill"),
        ("3.2", "in March 3.2 GB"),
        ("1628", "USD1628"),
        ("1628", "$1\u202f628"),
        ("1628", r"\$1{,}628"),
        ("1628", "one thousand, six hundred twenty-eight"),
        ("1000", "a thousand dollars"),
        ("20 hours", "20\u202fhours"),
        ("3 or 4", "It takes 3 or 4 days."),
        ("退款", "我们已经退款了"),
        ("4", "可以带4件行李"),
    ],
)
def test_a_fact_is_stated(fact, text):
    assert stated(fact, ["Hello.", text])


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("4", "In 2024 you may bring no bags."),
        ("4", "1, 2, 3, 4 or 5 bags"),
        ("4", "1, 2, 3, 4, 5"),
        ("4", "three or four bags"),
        ("4", "between 3 and 4 bags"),
        ("4", "3-4 bags"),
        ("4", "Steps:\n3. Pay\n4. Fly"),
        ("4", "on May 4, or the 4th, at 4:30, 2024-05-04"),
        ("4", "reservation 4WQ150 costs $4.50"),
        ("4", "twenty-four hours"),
        ("1", "One moment. Which one is the one-way trip?"),
        ("4", "2 or 3 or 4 bags"),
        ("4", "3\u20134 bags"),
        ("4", "on 4 May at 4 PM"),
        ("286", "$1,286"),
        ("IL", "It will ship."),
    ],
)
def test_a_fact_is_not_stated(fact, text):
    assert not stated(fact, [text])


def test_alternatives_are_no_guesses_if_each_of_them_is_due():
    said = ["You would save $54.04 or $41.64."]
    assert stated("54.04", said, ["41.64"])
    assert not stated("54.04", said, ["12"])


@given(st.integers(0, 10**9), st.text(max_size=30))
def test_an_amount_is_found_by_value_and_its_neighbour_is_not(cents, noise):
    text = f"The total is ${cents / 100:,.2f}."
    assert stated(str(cents / 100), [noise, text])
    assert not stated(str((cents + 1) / 100), [text])
