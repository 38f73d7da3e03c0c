"""`deskwork doctor`."""

from dataclasses import asdict

from typer import Exit

from deskwork.cli.options import Json


def doctor(as_json: Json = False) -> None:
    """Say what this machine lacks, and how to mend it."""
    from deskwork.cli.checkup import examine
    from deskwork.cli.output import STYLES, plain, print_json, print_table

    findings = examine()
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        states = {True: plain("ok", STYLES["passed"]), False: plain("broken", STYLES["failed"])}
        print_table(
            ("Part", "State", "Detail"), ((f.name, states[f.ok], f.detail) for f in findings)
        )
    if not all(finding.ok for finding in findings):
        raise Exit(1)
