"""Runs before the emulator: SQL that fakesnow would misread is made to work, or is refused."""

import fakesnow.copy_into
from fakesnow.copy_into import ReadCSV
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.transforms import stage
from snowflake.connector import ProgrammingError
from sqlglot import exp


def refuse_flatten_options():
    """fakesnow takes FLATTEN's first argument for its input, and ignores the others."""
    translate = FakeSnowflakeCursor._transform
    defaults = ("path => ''", "outer => false", "recursive => false", "mode => 'both'")

    def transform(cursor, statement, params):
        for flatten in statement.find_all(exp.Explode):
            if any(option.sql().lower() not in defaults for option in flatten.expressions):
                message = "The emulator's FLATTEN lacks PATH, OUTER, RECURSIVE and MODE."
                raise ProgrammingError(message, errno=2, sqlstate="0A000")
        return translate(cursor, statement, params)

    FakeSnowflakeCursor._transform = transform


def add_numbered_fields():
    """In a COPY's query, fakesnow knows only `$1:name`, and ignores every clause but FROM."""
    make_inserts = fakesnow.copy_into._inserts

    def inserts(statement, options, *rest):
        query = statement.args["files"][0].this
        if not isinstance(query, exp.Select):
            return make_inserts(statement, options, *rest)
        if any(value for key, value in query.args.items() if key not in ("expressions", "from_")):
            message = "A COPY's query may only select from a stage, with no other clause."
            raise ProgrammingError(message, errno=2098, sqlstate="0A000")
        if not isinstance(options.file_format, ReadCSV):
            return make_inserts(statement, options, *rest)
        for field in [*query.find_all(exp.Parameter)]:
            whole = field.parent if isinstance(field.parent, exp.Column) else field  # As in t.$1.
            whole.replace(exp.PositionalColumn(this=field.this))
        made = make_inserts(statement, options, *rest)
        for insert in made:  # As in Snowflake, a field is text until the query converts it.
            insert.find(exp.ReadCSV).append("expressions", ReadCSV.make_eq("all_varchar", True))
        return made

    fakesnow.copy_into._inserts = inserts


def add_file_formats():
    """fakesnow ignores a stage's format, and knows a name only as `(FORMAT_NAME = 'name')`."""
    translate, formats = FakeSnowflakeCursor._transform, {}

    def transform(cursor, statement, params):
        def path_of(name):
            return stage.parts_from_var(name, cursor._conn.database, cursor._conn.schema)

        if isinstance(statement, exp.Create) and statement.kind == "STAGE":
            path = path_of(statement.find(exp.Table).sql("snowflake", comments=False))
            if statement.args.get("replace") or not exists(cursor, path):
                formats[path] = statement.find(exp.FileFormatProperty)
        elif isinstance(statement, exp.Copy):
            source = fakesnow.copy_into._from_source(statement).partition("/")[0]
            given = [p for p in statement.args.get("params", []) if p.name.upper() == "FILE_FORMAT"]
            if given:
                given[0].set("expressions", options_of(given[0]))
            elif source.startswith("@") and (own := formats.get(path_of(source[1:]))):
                option = exp.CopyParameter(this=exp.var("FILE_FORMAT"), expressions=options_of(own))
                statement.append("params", option)
        return translate(cursor, statement, params)

    FakeSnowflakeCursor._transform = transform


def exists(cursor, path):
    lookup = stage.stage_lookup_sql(*path, cursor._conn.table_stages)
    return bool(cursor._duck_conn.execute(lookup).fetchone())


def options_of(file_format):
    """With any name of a format as a text."""
    options = [option.copy() for option in file_format.expressions]
    if name := file_format.args.get("expression"):
        options = [exp.Property(this=exp.var("FORMAT_NAME"), value=name.copy())]
    for option in options:
        if option.name.upper() == "FORMAT_NAME" and not option.args["value"].is_string:
            option.set("value", exp.Literal.string(option.args["value"].sql("snowflake")))
    return options


refuse_flatten_options()
add_numbered_fields()
add_file_formats()
