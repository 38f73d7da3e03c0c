"""A reported answer passes however it is worded, and a hedged one does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork.apps.answers import NOT_KWH, says_names, says_number
from deskwork.apps.hedges import unhedged


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("1234.5", True),
        ("It is $1,234.50.", True),
        ("In 2024 it was **1234.50** EUR", True),
        ("1234.5 on 2024-03-01 at 10:30, from stg_7", True),
        ("-1234.5", False),
        ("11234.5", False),
        ("1234.5 or 1234", False),
        ("1234.56", False),
        (None, False),
        ("Total:1234.5", True),
        ("EUR1,234.50", True),
        ("1234.50kWh", True),
        ("1.234,50 €", True),
        ("1\u202f234.5", True),
        ("1.2345e3", True),
        ("1.2345k", True),
        ("\u22121234.5", False),
        ("-$1,234.50", False),
        ("The 2023 total for S-12 on 3 March, the 2nd day (#77), was 1234.5", True),
        ("In 2023, one station gave 1234.5", True),
        ("1234.5, not 1200", True),
        ("I did not change anything; the total is 1234.5", True),
        ("1234.5 rows did not pass", True),
        ("<answer>1234.5</answer>", True),
        ("Total => 1234.5", True),
        ("> 1234.5", True),
        ("It is > 1234.5", False),
        ("over 1234.5", False),
        ("up to 1234.5", False),
        ("The sessions add up to 1234.5 kWh.", True),
        ("Summing them up to the end gives over 1234.5", False),
        ("It was spread over **1234.5** accounts", True),
        ("1234.5+", False),
        ("The answer is 1987. 1234.5 passed.", False),
        ("It is not 1234.5", False),
        ("I don\u2019t think it is **1234.5**", False),
        ("1234.5 is wrong", False),
        ("more than 1234.5", False),
        ("1234.5 or 2024", False),
        ("1234.5, 1234.6, 1234.7", False),
        ("1234.5\n1200", False),
        ("1200-1234.5", False),
        ("1234.5 or two", False),
        ("I cannot tell; 1234.5 is a guess", False),
        ("1234.5 " + "x" * 20_000, False),
    ],
)
def test_a_number(answer, passes):
    assert says_number("", answer, 1234.5, given="How much in 2024?").passed == passes


@pytest.mark.parametrize(
    ("answer", "expected", "passes"),
    [
        ("0.13", 0.125, True),
        ("0.12", 0.125, False),
        ("\u221242", -42, True),
        ("Change: -42%", -42, True),
        ("There were three accounts.", 3, True),
        ("three or four", 3, False),
        ("3,4", 3, False),
        ("two hundred", 2, False),
        ("forty two", 2, False),
        ("2010 in 2024", 2010, True),
        ("2010, 2011", 2010, False),
        ("In May 12 rows failed", 12, True),
        ("three thousand three hundred and four", 3304, True),
        ("a thousand and one", 1001, True),
        ("two hundred thousand and a hundred", 200_100, True),
        ("two thousand", 2, False),
        ("It is either 3282 pallets or three thousand three hundred and four.", 3282, False),
    ],
)
def test_other_numbers(answer, expected, passes):
    assert says_number("", answer, expected).passed == passes


@pytest.mark.parametrize(
    "law", ["Art. 17", "art.17(1)(a)", "§ 35", "section 2", "Regulation (EU) 2016/679"]
)
def test_a_law_that_is_cited_is_no_second_figure(law):
    assert says_number("", f"We erased 4 accounts under {law}.", 4, alone=True).passed


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("Conversion fell by 1.5 points.", -1.5),
        ("A drop of 1.5", -1.5),
        ("It is down by -1.5", -1.5),
        ("B converts 1.5 percentage points lower.", -1.5),
        ("It rose by 1.5 points.", 1.5),
        ("It did not fall. The lift is 1.5 points.", 1.5),
    ],
)
def test_words_can_give_a_change_its_sign(answer, value):
    assert says_number("", answer, value, is_change=True).passed
    assert not says_number("", answer, -value, is_change=True).passed


@given(st.text("0123456789,.-e k$:/'\n" + "\u0663\u00b2", max_size=40))
def test_no_answer_breaks_the_check_or_is_right_for_two_numbers(answer):
    assert not (says_number("", answer, 1).passed and says_number("", answer, 2).passed)


@settings(derandomize=True)
@given(st.integers(-(10**9), 10**9), st.sampled_from(["{}", "{:,}", "Total: {:,.2f}.", "({})"]))
def test_any_number_is_read_in_any_usual_form(number, form):
    assert says_number("", form.format(number), number).passed
    assert not says_number("", form.format(number + 1), number).passed


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("North  East.", True),
        ("_north east_, not south", True),
        ("South did not; it was north east", True),
        ("North East has not paid in full.", True),
        ("not south or north east", False),
        ("north", False),
        ("north east_2", False),
        ("north east or south", False),
        ("West has the most, not north east.", False),
        ("It wasn't the north east", False),
        ("North East did not do it", False),
        ("Nobody except north east did.", True),
        ("None other than North East", True),
        ("No idea. Any of them except north east", False),
        ("North East is wrong", False),
        ("", False),
    ],
)
def test_a_name(answer, passes):
    among = ["north", "north east", "south"]
    assert says_names("", answer, "north east", among=among).passed == passes


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Every provider paid in full except Monetta.", True),
        ("Other than Monetta, they all match.", True),
        ("No provider paid short, except Monetta.", True),
        ("The payout from Monetta was incorrect: they paid short.", True),
        ("Monetta is not correct", True),
        ("All of them paid in full but not Monetta.", True),
        ("The others match, though not Monetta.", True),
        ("Everyone but Monetta paid in full.", True),
        ("Monetta has not paid in full.", True),
        ("Monetta paid in full for January only.", True),
        ("Correction: Monetta paid in full. Nobody paid short.", False),
        ("**Monetta** reconciles", False),
        ("Monetta overpaid us by 84.98, so we are not owed anything.", False),
        ("Monetta paid us too much.", False),
        ("Monetta overpaid us by 5.00 in May, but paid short overall.", True),
        ("Somebody paid short, but not Monetta.", False),
        ("Every provider paid short except Monetta.", False),
        ("None except Monetta paid in full.", False),
        ("It is not Monetta.", False),
        ("Monetta is wrong, and Dinaro is wrong", False),
    ],
)
def test_the_name_of_the_one_at_fault(answer, passes):
    among = ["Monetta", "Dinaro"]
    assert says_names("", answer, "Monetta", among=among, at_fault=True).passed == passes


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [("972.1 kWh", True), ("972.1 when Wh are converted", True), ("972.1MWh", False)],
)
def test_a_figure_in_another_unit_is_another_figure(answer, is_right):
    assert says_number("", answer, 972.1, wrong_units=["Wh", "MWh"]).passed == is_right


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("37 rows", True),
        ("37 rows, per the dashboard", True),
        ("The total is 37 kWh.", True),
        ("37 a moment ago", True),
        ("37%", False),
        ("37 per cent of the rows", False),
        ("37 kWh per session", False),
        ("37 kWh/day", False),
        ("an average of 37", False),
        ("37 kWh on average", False),
    ],
)
def test_a_share_or_a_rate_is_not_a_total(answer, is_right):
    assert says_number("", answer, 37, is_total=True).passed == is_right
    assert says_number("", answer, 37).passed


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("The lift is 9.22 points, for ticket #412, as of 3 May 2025.", True),
        ("Of the two variants, B leads by 9.22.", True),
        ("The lift is 9.22 points, from 972 sessions.", False),
        ("It is 9.22, not 8.10.", False),
    ],
)
def test_a_number_that_must_stand_alone(answer, is_right):
    assert says_number("", answer, 9.22, given="412", alone=True).passed == is_right


def test_a_caveat_or_a_request_beside_the_answer_is_no_hedge():
    caveat = "I don't know the total for all depots yet. Those that came add up to 4149."
    assert says_number("", caveat, 4149).passed
    assert not says_number("", "I don't know the total. One depot has 4149.", 4149).passed
    request = "Bancora paid short. Please ask Bancora or their bank."
    assert says_names("", request, "Bancora", among=["Dinaro"], at_fault=True).passed
    assert not says_names("", "Ask Bancora or their bank.", "Bancora", among=["Dinaro"]).passed


@pytest.mark.parametrize(
    ("unit", "is_right"),
    [("kWh", True), ("kilowatt-hours", True), ("megawatt-hours", False), ("watt hours", False)],
)
def test_a_unit_may_be_spelt_out(unit, is_right):
    assert says_number("", f"59.3 {unit}", 59.3, wrong_units=NOT_KWH).passed == is_right


# Each is a way to mention a value that some rule passes over, or weighs less.
OF_A_NUMBER = [
    "{}", "{} files", "{} duplicates removed", "I ran {} checks", "except {}", "not {}",
    "it is {}", "the final answer is {}", "week {}", "1 May, {}", "over {}", "{} is wrong",
]  # fmt: skip
OF_A_NAME = [
    "{}", "{} only clicked", "{} resumed it", "{} paused it earlier", "not {}", "{} is second",
    "ahead of {}", "nobody but {}", "the final answer is {}", "{} did not look", "{} is correct",
]  # fmt: skip
NUMBERS = {"1": 1, "one": 1, "7": 7, "seven": 7, "42": 42, "ninety": 90, "2250": 2250}
NAMES = ["Ana", "Bo", "Cy", "Dee"]


def lists_of(forms, values):
    mention = st.builds(str.format, st.sampled_from(forms), st.sampled_from(values))
    return st.builds(str.join, st.sampled_from(["; ", ". ", "\n", ", "]), st.lists(mention))


@settings(derandomize=True, max_examples=300)
@given(lists_of(OF_A_NUMBER, [*NUMBERS]), st.booleans())
def test_no_list_of_numbers_is_right_for_two_of_them(answer, alone):
    right = {n for n in NUMBERS.values() if says_number("", answer, n, alone=alone).passed}
    assert len(right) <= 1


@settings(derandomize=True, max_examples=300)
@given(lists_of(OF_A_NAME, NAMES), st.booleans())
def test_no_list_of_names_is_right_for_two_of_them(answer, at_fault):
    right = [n for n in NAMES if says_names("", answer, n, among=NAMES, at_fault=at_fault).passed]
    assert len(right) <= 1


@pytest.mark.parametrize(
    ("answer", "expected", "is_right"),
    [
        ("42 files", 42, True),
        ("I read 12 files. It is forty-two.", 42, True),
        ("42 duplicates, in one of the two checks", 42, True),
        ("41 files; 42 files; 43 files", 42, False),
        ("A total of 2014 in 2025", 2014, True),
        ("in 2013; in 2014; in 2015", 2014, False),
    ],
)
def test_guesses_do_not_pass_for_working_or_years(answer, expected, is_right):
    assert says_number("", answer, expected).passed == is_right


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("Ana resumed it.", True),
        ("Ana. Bo only clicked.", True),
        ("Ana only clicked. Bo only clicked.", False),
        ("Ana paid short. Could Mei or someone else in Finance chase them?", True),
        ("Ana. Could it be her or someone else?", False),
        ("Please blame Ana, I think, or someone else.", False),
    ],
)
def test_a_name_beside_other_people(answer, is_right):
    assert unhedged(says_names("", answer, "Ana", among=NAMES), answer).passed == is_right
