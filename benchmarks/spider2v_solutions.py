"""Solutions, through the screen, to three or more Spider2-V tasks of each runnable domain."""

import re

from deskwork.apps import calc, vscode
from deskwork.core.steps import Find, Step, click, drag, hover, press, shell, wait_for, write


def hit(role, name, **more):
    return click(f"Click {name}.", Find(role, name, **more))


def like(pattern):
    return re.compile(pattern, re.IGNORECASE)


def until(text):
    return wait_for("Wait for {}.", text)


def pause(seconds):
    return Step("Wait.", {"type": "wait", "seconds": seconds})


def run(command, done):
    return [shell("Run {}.", command), until(done)]


def switch_to(program):
    return hit("button", program, within="Dock")


def edit(path):
    return [press("Press {}.", "Ctrl+P"), write("Type {}.", path), pause(3), press("{}", "Enter")]


def retype(path, line, text):
    return [*edit(path), *vscode.replace_line(path, line, text), vscode.save()]


def superset_settings(page):
    return [hover("Open the settings.", Find(name=like("Settings$"), nth=0)), hit("link", page)]


def place(fields):
    return [
        drag("Drag it.", Find("cell", field, within="Available Fields"), Find("listbox", area))
        for field, area in fields.items()
    ]


def trigger(dag):
    return click(f"Trigger {dag}.", Find(name=like("^Trigger DAG"), within=dag, nth=0))


TERMINAL, BROWSER = switch_to("Terminal"), switch_to("Chromium Web Browser")

SIZES_JOB = """\
from pathlib import Path
from dagster import get_dagster_logger, job, op
get_file_sizes = op(name="get_file_sizes")(lambda: {f.name: f.stat().st_size for f in Path("files").iterdir()})
get_total_file_size = op(name="get_total_file_size")(lambda sizes: sum(sizes.values()))
get_max_file_size = op(name="get_max_file_size")(lambda sizes: max(sizes.values()))
@op
def report_file_stats(total, most): get_dagster_logger().info(f"Total size: {total}, max size: {most}")
@job
def file_sizes_job(): sizes = get_file_sizes(); report_file_stats(get_total_file_size(sizes), get_max_file_size(sizes))
"""  # noqa: E501

LINKS_PLUGIN = """\
from airflow.models.baseoperator import BaseOperatorLink
from airflow.plugins_manager import AirflowPlugin
from airflow.providers.http.operators.http import SimpleHttpOperator
class Weather(BaseOperatorLink): name = "Weather"; operators = [SimpleHttpOperator]; get_link = lambda self, operator, *, ti_key: "https://wttr.in/HongKong"
class Manual(BaseOperatorLink): name = "Manual"; operators = [SimpleHttpOperator]; get_link = lambda self, operator, *, ti_key: "https://developer.mozilla.org/en-US/docs/Web/HTTP"
class Links(AirflowPlugin): name = "links"; operator_extra_links = [Weather(), Manual()]
"""  # noqa: E501

SOLUTIONS = {
    "excel/1e8df695": [
        calc.select_cells("D1"),
        write("Type {}.", "Profit\n" + "".join(f"=B{row}-C{row}\n" for row in range(2, 12))),
    ],
    "excel/1de60575": [
        press("Press {}.", "Ctrl+A"),
        *calc.from_menu("Insert", "Pivot Table..."),
        calc.push("OK", "Select Source"),
        *place({"Promotion": "Column Fields:", "Revenue": "Data Fields:"}),
        calc.push("OK", "Pivot Table Layout"),
        *calc.from_menu("Sheet", "Rename Sheet..."),
        write("Type {}.", "Sheet2\n"),
    ],
    "excel/f654bf9a": [
        *calc.from_menu("Insert", "Pivot Table..."),
        calc.push("OK", "Select Source"),
        *place({"Week": "Row Fields:", "Revenue ($)": "Data Fields:"}),
        calc.push("OK", "Pivot Table Layout"),
        *calc.from_menu("Sheet", "Rename Sheet..."),
        write("Type {}.", "Sheet2\n"),
        *calc.from_menu("Insert", "Chart..."),
        hit("cell", "Line"),
        hit("button", "Finish"),
        hit("sheetcell", "A45"),
    ],
    "jupyter/575a50fd": [
        hit("menuitem", "Edit"),
        hit("menuitem", "Clear Outputs of All Cells"),
        press("Press {}.", "Ctrl+S"),
        pause(2),
    ],
    "jupyter/910797bf": [
        shell("Run {}.", "jupyter lab --port 1036 Downloads/Aragon*.ipynb"),
        until("Filter files by name"),
    ],
    "jupyter/279a4290": [
        hit("menuitem", "Run"),
        hit("menuitem", "Run All Cells"),
        pause(10),
        until("Idle"),
        press("Press {}.", "Escape"),
        press("Press {}.", "b"),
        press("Press {}.", "Enter"),
        write(
            "Type {}.",
            'side = df["H/A/N"]; sns.countplot(x=side, order=side.value_counts().index); '
            'plt.xticks(rotation=90); plt.savefig("result.png")',
        ),
        press("Press {}.", "Shift+Enter"),
        until("result.png"),
        pause(8),
    ],
    "dbt/1137ff65": [
        *retype("dbt_project.yml", 37, "      +materialized: table\n"),
        TERMINAL,
        *run("sed -i s/view/table/ models/*/my_first_dbt_model.sql && dbt run", "TOTAL=2"),
    ],
    "dbt/4b331e9f": [
        TERMINAL,
        shell(
            "Run {}.",
            "echo 'sources: [{name: analytics, tables: [{name: orders}]}]' > models/sources.yml",
        ),
        *run("dbt seed -q && dbt run -q && dbt snapshot", "TOTAL=1"),
    ],
    "dbt/1471e2d8": [
        *retype(
            "models/dim_customers.sql",
            24,
            "coalesce(regexp_full_match(email, '[\\w.%+-]+@[\\w.-]+\\.[A-Za-z]{2,}') and "
            "tld is not null, false) as is_valid_email_address from customers "
            "left join accepted_email_domains on email_top_level_domain = lower(tld)\n",
        ),
        TERMINAL,
        *run("clear; dbt build", "TOTAL="),
    ],
    "dagster/0dff0011": run("dagster dev -p 8004", "Serving dagster-webserver"),
    "dagster/3d0a78fd": [
        hit("link", "math_sensor"),
        hit("button", "Test Sensor"),
        write("Type {}.", "123", Find("textbox", "Cursor")),
        hit("button", "Evaluate"),
        click("Open it.", Find(name=like("Open in Launchpad"))),
        hit("button", like("Launch Run")),
        until("RUN_SUCCESS"),
    ],
    "dagster/8a8b875d": [
        switch_to("Visual Studio Code"),
        write("Type {}.", SIZES_JOB, vscode.editor("file_sizes_job.py")),
        vscode.save(),
        TERMINAL,
        *run("dagster-webserver -f file_sizes_job.py", "Serving dagster-webserver"),
    ],
    "airflow/57a13efe": [trigger("workFlow_Echo"), until("Triggered")],
    "airflow/699e0c0a": [
        *run("astro dev init", "(y/n)"),
        shell("Answer {}.", "y"),
        *run("astro config set webserver.port 8002 && astro dev start -n", "admin:admin"),
    ],
    "airflow/93b05252": [
        switch_to("Visual Studio Code"),
        *edit("my_extra_link_plugin.py"),
        write("Type {}.", LINKS_PLUGIN, vscode.editor("my_extra_link_plugin.py")),
        vscode.save(),
        TERMINAL,
        *run("astro dev restart -n", "admin:admin"),
        BROWSER,
        trigger("weather_data_dag"),
        until("Triggered"),
        pause(10),
    ],
    "superset/798fac35": [
        *superset_settings("Annotation Layers"),
        hit("button", like("annotation layer$"), nth=0),
        write("Type {}.", "Myannotation", Find("textbox", within="Add annotation layer", nth=0)),
        hit("button", like("^add$")),
        pause(2),
    ],
    "superset/4217a260": [
        *run("cd superset && docker compose -f docker-compose-image-tag.yml up", "Init Step 4/4"),
        BROWSER,
        Step("Go there.", {"type": "goto", "url": "http://localhost:8088"}),
        write("Type {}.", "admin", Find("textbox", like("username"))),
        write("Type {}.", "admin\n", Find("textbox", like("password"))),
        until("Recents"),
    ],
    "superset/72e02b39": [
        BROWSER,
        *superset_settings("Database Connections"),
        hit("button", "Database"),
        click("Choose PostgreSQL.", Find(name=like("PostgreSQL$"), nth=0)),
        *(
            write("Type {}.", value, Find(name=like(label), within="Connect", nth=-1))
            for label, value in {
                "^host|127.0.0.1": "db",
                "^port|5432": "5432",
                "^database name|world_pop": "superset",
                "^username|Analytics": "superset",
                r"^password|\*\*\*": "superset",
                "^display name": "MyPostgresConn",
            }.items()
        ),
        hit("button", like("^connect$")),
        hit("button", like("^finish$")),
        pause(2),
    ],
}
