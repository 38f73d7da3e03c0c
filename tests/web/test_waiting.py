import pytest

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    "cause",
    ["Timer", "Two timers", "Request", "Slow request", "Animation", "Worker", "Frames", "Redirect"],
)
def test_a_late_update_is_seen(page, cause):
    page.open("waiting").do("click", cause)
    assert "Landed" in [text.text for text in page.seen.texts]


@pytest.mark.parametrize(
    "habit", ["interval", "frames", "spinner", "polling", "longPoll", "stream", "picture"]
)
def test_a_page_that_never_rests_can_be_worked(page, habit):
    page.open(f"waiting?{habit}").do("click", "Timer")
    assert "Landed" in [text.text for text in page.seen.texts]
