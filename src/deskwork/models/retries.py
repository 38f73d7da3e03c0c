"""When to ask again, and for how long."""

import logging
import random
import time

from deskwork.core.errors import Fault, ModelRefusedError
from deskwork.models.failures import Failure

ATTEMPTS = 6
# A reply that cannot be read is more often a wrong address than bad luck.
ATTEMPTS_IF_GARBLED = 3
# Without word from the provider, the wait starts at this many seconds and doubles.
FIRST_WAIT = 1.0
# No attempt begins later than this many seconds after the first.
PATIENCE = 300


class Retries:
    """The attempts at one request."""

    def __init__(self) -> None:
        self._failed = 0
        self._began = time.monotonic()

    def wait_after(self, failure: Failure) -> None:
        """Say what failed and wait for the next attempt, or raise if there is to be none."""
        if failure.kind == "hopeless":
            raise ModelRefusedError(str(failure))
        if failure.kind == "final":
            raise Fault("provider", str(failure))
        self._failed += 1
        wait = self._wait(failure)
        attempts = ATTEMPTS_IF_GARBLED if failure.kind == "garbled" else ATTEMPTS
        if self._failed < attempts and time.monotonic() + wait <= self._began + PATIENCE:
            plan = f"Retrying in {wait:.1f} s (attempt {self._failed + 1} of {attempts})."
            logging.getLogger("deskwork").warning("%s. %s", failure.cause, plan)
            time.sleep(wait)
            return
        why = f"Gave up after attempt {self._failed}."
        if wait >= PATIENCE:
            why = f"It asks for a wait of {wait:.0f} s, which is too long."
        message = f"{failure.cause}. {why} {failure.remedy}".strip()
        raise ModelRefusedError(message) if failure.kind == "absent" else Fault("provider", message)

    def _wait(self, failure: Failure) -> float:
        if failure.retry_after is not None:
            return failure.retry_after
        # The spread keeps parallel episodes from coming back all at once.
        return FIRST_WAIT * 2.0 ** (self._failed - 1) * random.uniform(0.75, 1)
