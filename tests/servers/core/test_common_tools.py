import pytest
from hypothesis import given
from hypothesis import strategies as st

from servers.core import Refusal, calculate
from servers.core.common_tools import MAX_LENGTH


def answer(expression):
    return calculate.function(None, expression)


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("2 + 2", "4.0"),
        ("  (120 - 35.5) * 2 ", "169.0"),
        ("7 / 2", "3.5"),
        ("-7 // 2", "-4.0"),
        ("--3", "3.0"),
        ("-2 ** 2", "-4.0"),
        ("2 ** -1", "0.5"),
        ("2 ** 3 ** 2", "512.0"),
        (".5 + 5. + 00 + 007.5", "13.0"),
        ("2.675", "2.67"),
        ("0.125", "0.12"),
        ("-0.001", "-0.0"),
        ("10 ** 15", "1000000000000000.0"),
        ("10 ** 16", "1e+16"),
        ("10 ** 30 + 1 - 10 ** 30", "1.0"),
        ("10 ** 400 // 10 ** 399", "10.0"),
        ("(-1) ** (9 ** 99)", "-1.0"),
        ("9 ** -9 ** 9", "0.0"),
    ],
)
def test_it_follows_pythons_arithmetic_and_rounds_to_two_places(expression, printed):
    assert answer(expression) == printed


@pytest.mark.parametrize("expression", ["1e3", "1,000", "5 % 2", "1\n+ 2", "$5", "\u0663", "abs(1)"])
def test_a_character_outside_the_alphabet_is_refused_in_the_references_words(expression):
    with pytest.raises(Refusal, match=r"^Invalid characters in expression$"):
        answer(expression)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        *((text, "not valid") for text in ("", " ", "()", "007", "2(3)", "1 +", "1 2", "...", "1.2.3", "(1", "*1")),
        *((text, "by zero") for text in ("1 / 0", "1 // 0.0", "0 ** -1")),
        ("(-8) ** 0.5", "not a real number"),
        *((text, "too large") for text in ("10 ** 400", "9 ** 9 ** 9 ** 9", "2.5 ** 99999", "(9 ** 5000) ** 5000")),
        pytest.param("*".join(["9**5000"] * 200), "too large", id="product of powers"),
        pytest.param("(" * 900 + "1" + ")" * 900, "not valid|too deeply", id="brackets"),
        pytest.param("-" * 1900 + "1", "too deeply", id="signs"),
        pytest.param("1" * (MAX_LENGTH + 1), "longer than", id="length"),
    ],
)
def test_what_has_no_value_is_refused_with_the_cause(expression, cause):
    with pytest.raises(Refusal, match=cause):
        answer(expression)


NUMBERS = st.integers(0, 10**20).map(str) | st.decimals(0, 10**6, places=3).map(str)
EXPRESSIONS = st.recursive(
    NUMBERS | st.builds("({} ** {})".format, NUMBERS, st.integers(-3, 3)),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "/", "//"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["", "-", "+-"]), inner)
    ),
    max_leaves=5,
)


@given(EXPRESSIONS)
def test_it_agrees_with_python_on_any_well_formed_expression(expression):
    try:
        expected = str(round(float(eval(expression)), 2))
    except (ZeroDivisionError, OverflowError):
        with pytest.raises(Refusal):
            answer(expression)
    else:
        assert answer(expression) == expected


@given(st.lists(st.sampled_from([*"019+-*/(). ", "**", "99"]), max_size=12).map("".join))
def test_any_text_gets_a_rounded_number_or_a_refusal(expression):
    try:
        printed = answer(expression)
    except Refusal:
        return
    assert printed == str(round(float(printed), 2))
