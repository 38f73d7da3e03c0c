"""What tokens cost: the user's own prices, or the list that ships inside genai-prices."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError
from deskwork.core.outcome import Usage
from deskwork.models.endpoint import PROVIDERS, model_family, split_model

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage

MILLION = 1_000_000
_MAKERS = {"claude-": "anthropic", r"gpt-\d|o\d": "openai", "gemini-": "google"}


@dataclass(frozen=True)
class Tariff:
    # The model's names, each with the vendor whose list to look in. The first that is found counts.
    listings: tuple[tuple[str, str | None], ...]
    # Dollars for a million tokens in and out. They overrule the vendor's list.
    prices: tuple[float, float] | None = None
    # The same for tokens that are read from the prompt cache, and written to it.
    cache_prices: tuple[float, float] | None = None

    @classmethod
    def of(cls, options: AgentOptions) -> Self:
        given = [*(options.prices or ()), *(options.cache_prices or ())]
        if not all(0 <= price < math.inf for price in given):
            raise UsageError("Prices are dollars for a million tokens, and cannot be below zero.")
        if options.cache_prices and not options.prices:
            raise UsageError("--cache-prices goes with --prices.")
        provider, name = split_model(options)
        vendor = PROVIDERS[provider].vendor if provider in PROVIDERS else None
        listings = ((options.base_model or name, vendor), *makers_listing(model_family(options)))
        return cls(listings, options.prices or (None if vendor else (0, 0)), options.cache_prices)

    @property
    def known(self) -> bool:
        from pydantic_ai.usage import RequestUsage

        return self._cost(RequestUsage(input_tokens=1, output_tokens=1)) is not None

    def charge(self, tokens: "RequestUsage") -> Usage:
        """The usage of one call."""
        cost = self._cost(tokens)
        return Usage(1, tokens.input_tokens, tokens.output_tokens, cost, tokens.cache_read_tokens)

    def _cost(self, tokens: "RequestUsage") -> float | None:
        if self.prices == (0, 0):
            return 0.0
        if not tokens.input_tokens:
            return None  # The server did not count, which does not make the call free.
        if not self.prices:
            return self._listed(tokens)
        price_in, price_out = self.prices
        return (self._input_cost(tokens, price_in) + tokens.output_tokens * price_out) / MILLION

    def _input_cost(self, tokens: "RequestUsage", price: float) -> float:
        from pydantic_ai.usage import RequestUsage

        count, read, written = (
            tokens.input_tokens,
            tokens.cache_read_tokens,
            tokens.cache_write_tokens,
        )
        if self.cache_prices:
            to_read, to_write = self.cache_prices
            return (count - read - written) * price + read * to_read + written * to_write
        if not (read or written):
            return count * price
        # The cache changes the user's price by as much as it changes the list's.
        cached = RequestUsage(
            input_tokens=count, cache_read_tokens=read, cache_write_tokens=written
        )
        with_cache, without = self._listed(cached), self._listed(RequestUsage(input_tokens=count))
        return count * price * (with_cache / without if with_cache and without else 1)

    def _listed(self, tokens: "RequestUsage") -> float | None:
        # It goes online only through its `UpdatePrices`, which nothing here starts.
        from genai_prices import calc_price

        for name, vendor in self.listings:
            with suppress(LookupError, ValueError):
                return float(calc_price(tokens, name, provider_id=vendor).total_price)
        return None


def makers_listing(name: str) -> tuple[tuple[str, str], ...]:
    """Where a model that only its maker serves is listed. Open models have no one price."""
    return tuple((name, maker) for start, maker in _MAKERS.items() if re.match(start, name))
