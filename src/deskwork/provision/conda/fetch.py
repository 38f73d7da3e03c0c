"""A program, run by an interpreter that has py-rattler: fetch.py PINS MOUNT_POINT TARGET CACHE."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def fetch(pins: Path, mount_point: Path, target: Path, cache: Path) -> None:
    lines = (line.partition("#")[0].strip() for line in pins.read_text("utf-8-sig").splitlines())
    print("Reading conda-forge's index", flush=True)
    records = await rattler.solve(
        ["conda-forge"],
        [line for line in lines if line],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    print(f"Fetching {len(records)} packages", flush=True)
    await rattler.install(
        records,
        target,
        cache_dir=cache / "packages",
        alternative_target_prefix=mount_point,
        execute_link_scripts=False,
        show_progress=False,
    )


if __name__ == "__main__":
    asyncio.run(fetch(*map(Path, sys.argv[1:])))
    os._exit(0)  # Its Rust threads can crash an interpreter that is shutting down.
