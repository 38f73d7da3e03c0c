"""What a model is told of the screen, and of how its last action went."""

from deskwork.core.agent import AgentOptions
from deskwork.core.observation import Observation
from deskwork.prompting import Conversation
from deskwork.prompting.coordinates import Frame
from deskwork.screen.marks import draw_marks

MAX_RESULT = 8000

# A picture of a page shows neither its address, nor its tabs, nor a dialog that halts it.
UNSEEN_LINES = ("Page: ", "Tabs: ", "Dialog (")
_SENSES = {
    "screenshot": {"picture", "no_text"},
    "a11y": {"text"},
    "both": {"picture", "text"},
    "som": {"picture", "text", "marks"},
}


def senses(options: AgentOptions) -> set[str]:
    """What the model gets: "picture", "marks", and "text" or "no_text". They are prompt tags."""
    return _SENSES[options.observation]


def show_screen(seen: Observation, conversation: Conversation) -> list[str | bytes]:
    shown, frame = senses(conversation.options), conversation.frame(seen)
    parts: list[str | bytes] = []
    if "text" in shown:
        parts.append(f"The screen now, as text:\n{conversation.data(seen.text)}")
    elif unseen := [line for line in seen.text.split("\n") if line.startswith(UNSEEN_LINES)]:
        parts.append("The browser now:\n" + conversation.data("\n".join(unseen)))
    if "picture" in shown:
        picture = frame.shrink(draw_marks(seen)) if "marks" in shown else frame.picture
        parts += ["The screen now:", picture]
    return parts


def about_points(frame: Frame, options: AgentOptions) -> str:
    if options.coordinates == "thousandths":
        return "A point is (x, y), from (0, 0) at the top left to (1000, 1000) at the bottom right."
    width, height = frame.size
    return f"A point is (x, y) in pixels from the top left of the {width}x{height} picture."


def result_of_action(seen: Observation, limit: int = MAX_RESULT) -> str:
    """How the last action went. It quotes the page, so it is data."""
    result = f"FAILED: {seen.error}" if seen.error else seen.effect or "Done."
    if seen.output:
        result += f"\nIt printed:\n{seen.output}"
    # A page of a reading has its own limit, and was asked for whole.
    if len(result) <= limit or (limit == MAX_RESULT and result.startswith("Read ")):
        return result
    # The start says what was done, and the end says how it came out.
    half = limit // 2
    return f"{result[:half]}\n({len(result) - limit} characters left out)\n{result[-half:]}"
