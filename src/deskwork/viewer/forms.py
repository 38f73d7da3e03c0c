"""Reading what a page has posted."""

from urllib.parse import parse_qs

from starlette.exceptions import HTTPException
from starlette.requests import Request

MAX_BYTES = 64_000


async def read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BYTES:
            raise HTTPException(413, f"A form may take {MAX_BYTES:,} bytes.")
    return {name: values[0] for name, values in parse_qs(body.decode(errors="replace")).items()}
