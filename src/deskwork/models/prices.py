"""What tokens cost: the user's own prices, or the list that ships inside genai-prices."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError
from deskwork.core.outcome import Usage
from deskwork.models.endpoint import PROVIDERS, split_model

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

MILLION = 1_000_000


@dataclass(frozen=True)
class Tariff:
    model: str
    vendor: str | None
    # Dollars for a million tokens in and out. They overrule the vendor's list.
    prices: tuple[float, float] | None

    @classmethod
    def of(cls, options: AgentOptions) -> Self:
        if not all(0 <= price < math.inf for price in options.prices or ()):
            raise UsageError("Prices are dollars for a million tokens, and cannot be below zero.")
        provider, name = split_model(options)
        vendor = PROVIDERS[provider].vendor if provider in PROVIDERS else None
        return cls(name, vendor, options.prices or (None if vendor else (0, 0)))

    @property
    def known(self) -> bool:
        from pydantic_ai.usage import RequestUsage

        return self._cost(RequestUsage(input_tokens=1, output_tokens=1)) is not None

    def charge(self, tokens: "RequestUsage") -> Usage:
        """The usage of one call."""
        return Usage(1, tokens.input_tokens, tokens.output_tokens, self._cost(tokens))

    def _cost(self, tokens: "RequestUsage") -> float | None:
        if self.prices == (0, 0):
            return 0.0
        if not tokens.input_tokens:
            return None  # The server did not count, which does not make the call free.
        if self.prices:
            price_in, price_out = self.prices
            return (tokens.input_tokens * price_in + tokens.output_tokens * price_out) / MILLION
        # It goes online only through its `UpdatePrices`, which nothing here starts.
        from genai_prices import calc_price

        try:
            return float(calc_price(tokens, self.model, provider_id=self.vendor).total_price)
        except (LookupError, ValueError):
            return None
