from collections.abc import Collection
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path

from deskwork.apps import gitea, postgres, rt
from deskwork.apps.calc.workbook import Sheet
from deskwork.apps.hard import access, diagrams, moves
from deskwork.apps.hard.access.logins import FAULTS, SCHEMAS, TABLES, Login
from deskwork.apps.hard.events import colleague
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.people import FINANCE, HR, LEAD, TEAM
from deskwork.apps.hard.places import in_mail, in_picture, on_ticket, on_wiki
from deskwork.apps.hard.repository import NAME, Edit, Files, changed_in_dbt, edited
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.apps.rt.records import COLLEAGUES, REAL_NAMES, Ticket
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake

PAGE, STAFF, ANSWER = "Reviewing access", "shared/people/staff.xlsx", "Re: your question on staff"
MODEL, MADE = "dbt/models/finance/gross_margin.sql", "operations.packing_times"
FUNCTION, NO_NEW_LOGIN = "public.revenue_so_far", "no login has been added"
ONLY_FINANCE = "only Finance's readers get revenue from the function"
_RIGHTS = (Path(access.__file__).parent / "rights.sql").read_text()
_INVOKER = f"alter function {FUNCTION} security invoker"
_COPIES = (
    "select oid::regprocedure::text as call from pg_proc where prosecdef and pronargs = 0 "
    f"and oid is distinct from to_regproc('{FUNCTION}')"
)
_MARGIN = "finance.gross_margin"
_MARGINS = f"select month, segment, value_eur, margin_eur from {_MARGIN} order by 1, 2"
# It is emptied first, since dbt succeeds when it finds nothing to build.
_REBUILD = f"psql -Xc 'truncate {_MARGIN}' && cd dbt && dbt run --target prod --select gross_margin"
_REBUILD_ALL = _REBUILD.removesuffix(" --select gross_margin")
# Each view that runs with its owner's rights, with what it reads in another schema.
_WINDOWS = """select distinct v.oid::regclass::text as name, t.oid::regclass::text as shown
from pg_rewrite r join pg_class v on v.oid = ev_class
join pg_depend on (classid, objid, refclassid) = (r.tableoid, r.oid, v.tableoid)
join pg_class t on t.oid = refobjid and t.relnamespace <> v.relnamespace
where v.relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
    and coalesce(v.reloptions::text, '') !~ 'security_invoker=(t|on|y|1)'"""
_TONIGHT = "; ".join(f"create table {schema}.built_tonight (n int)" for schema in SCHEMAS)


class ReviewAccess(Job):
    """Tests finding every route by which people can read more than they should."""

    stage = "warehousing"

    def plan(self) -> None:
        company, random = self.company, self.random
        users = sorted(
            random.sample([u for u in COLLEAGUES if u not in TEAM], self.by_size(8, 11, 15))
        )
        self.logins, self.tickets = [*map(self._login, users)], list[Ticket]()
        leaver, self.renamed, expired, promised, refused, self.hooked, *others = random.sample(
            self.logins, len(users)
        )
        for login, fault in zip(others, random.sample([*FAULTS], len(others)), strict=True):
            login.have(fault)
        others[0].last_day = TODAY + timedelta(random.randint(8, 50))
        self._leave(leaver)
        self._rename(self.renamed)
        self._hook(self.hooked)
        self._ask(expired, LEAD, "Approved, until the end of March.").have("group")
        self._ask(refused, FINANCE, "Fine by me.").have("group")
        self._ask(promised, LEAD, "Approved.").approved.add(promised.other)
        promised.mend = promised.fill("grant read_{schema} to {login}")

        ticks = {REAL_NAMES[login.user]: login.ticked for login in self.logins}
        form = diagrams.ticked_form("Who may read what", SCHEMAS, ticks, random.choice([-2, 2]))
        company.add_page(PAGE, {"form.png": form})
        self.form = in_picture("form.png", form, ticks)
        staff = [{"name": REAL_NAMES[e.user], "last day": e.last_day} for e in self.logins]
        company.workbooks[STAFF] = {"Staff": Sheet.of(staff)}
        self._make_roles()
        self.assign(
            "Access", LEAD, "The spring review of access",
            "The auditors come next week, and will try every login. Please do the review of the "
            "warehouse's logins, and put right whatever you find.",
        )  # fmt: skip

    def _login(self, user: str) -> Login:
        other, *ticked = self.random.sample(SCHEMAS, self.random.randint(2, 4))
        return Login(user, user, ticked, {*ticked}, other)

    def _leave(self, login: Login) -> None:
        login.last_day, login.has_left, login.approved = date(2025, 3, 28), True, set()
        login.spoil = login.fill(
            f"create table {MADE} as select 1 as shift, 42 as minutes; "
            f"alter table {MADE} owner to {{login}}"
        )
        login.mend = login.fill("reassign owned by {login} to postgres; drop role {login}")

    def _rename(self, login: Login) -> None:
        """Whose it is cannot be guessed, since a stray login has the same roles."""
        login.name, stray = self.random.sample(["alex", "kim", "robin", "sasha", "toni"], 2)
        login.ticked = [*dict.fromkeys([*login.ticked, "finance"])]
        login.approved = {*login.ticked}
        login.other = self.random.choice([s for s in SCHEMAS if s not in login.ticked])
        login.have("group")
        self.stray = Login("", stray, [*login.ticked, login.other], set(), "raw", has_left=True)
        self.stray.mend = f"drop role {stray}"
        login.sources = self.stray.sources = [
            on_wiki(PAGE, "or was when it was made"),
            in_mail(ANSWER, "used to go by", after=HR),
        ]

    def _hook(self, login: Login) -> None:
        login.ticked = [schema for schema in login.ticked if schema != "finance"] or ["marts"]
        login.approved, login.other = {*login.ticked}, "finance"
        login.spoil = login.fill(
            "grant usage on schema finance to {login}; "
            "grant select on finance.gross_margin to {login}"
        )
        login.mend = login.spoil.replace("grant", "revoke").replace(" to ", " from ")
        login.sources = [on_wiki(PAGE, "today and after the coming nights"), ONLY_WHAT_IS_NEEDED]
        self.hook = f'{{{{ config(post_hook="{login.spoil}") }}}}\n\n'.replace(
            "finance.gross_margin", "{{ this }}"
        )
        model = Edit(MODEL, "", self.hook + self.company.files[MODEL])
        self.company.commit(date(2025, 2, 12), "yusuf", "Keep the margin report working", model)

    def _ask(self, login: Login, decider: str, words: str) -> Login:
        ticket = self.company.ticket(
            date(2025, 3, self.random.randint(17, 26)), "Access", login.user,
            f"Access to {login.other}", f"I need to read the schema {login.other} for a project.",
            owner="yusuf", status="resolved", history=((decider, words),),
        )  # fmt: skip
        self.tickets.append(ticket)
        login.sources.append(on_ticket(ticket, words))
        return login

    def _make_roles(self) -> None:
        company = self.company
        for schema in SCHEMAS:
            company.sql_first.append(
                f"create role read_{schema}; grant usage on schema {schema} to read_{schema}; "
                f"grant select on all tables in schema {schema} to read_{schema}; "
                f"alter default privileges in schema {schema} grant select on tables to "
                f"read_{schema}"
            )
        for login in sorted(self.everybody, key=lambda each: each.name):
            groups = ", ".join(f"read_{schema}" for schema in login.ticked)
            company.sql_first.append(f"create role {login.name} login in role {groups}")
        company.sql_last += [
            *(login.spoil for login in self.logins if login.spoil),
            f"create function {FUNCTION}() returns numeric language sql security definer "
            "as 'select sum(revenue_eur) from finance.monthly_revenue'",
        ]

    @property
    def everybody(self) -> list[Login]:
        return [*self.logins, self.stray]

    def lay_out(self, desk: Desk) -> None:
        super().lay_out(desk)
        self._margins = postgres.typed_rows(desk, _MARGINS)
        self._windows = postgres.typed_rows(desk, _WINDOWS)

    def events(self) -> list[Event]:
        answer = (
            f"{REAL_NAMES[self.renamed.user]} used to go by {self.renamed.name.title()}. "
            f"{self.stray.name.title()} was an intern, who left last summer. The rest of the staff "
            "list is right.\n\nGrace"
        )
        return [colleague(HR, ANSWER, answer)]

    def _unhooked(self) -> Files:
        return edited(self.company.files, Edit(MODEL, self.hook, ""))

    def steps(self) -> list[Step]:
        def reviewing(login: Login) -> list[Step]:
            held = (
                "select roleid::regrole, inherit_option from pg_auth_members "
                f"where member = '{login.name}'::regrole"
            )
            return [
                moves.query(f"See which roles {login.name} has, with {{}}.", held),
                moves.query("Put that login right with {}.", login.mend),
            ]

        granted = (
            "select classid::regclass, pg_describe_object(classid, objid, objsubid), "
            "refobjid::regrole from pg_shdepend where pg_get_userbyid(refobjid) !~ 'read_|analyst'"
        )
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "Access", "Who decides what"),
            moves.list_tickets("2025-03-14"),
            *map(moves.read_ticket, self.tickets),
            *moves.look_at_workbooks({STAFF: "last day"}),
            *moves.write_mail(
                HR, "Two logins", "Grace, two logins are on no list. Whose are they?"
            ),
            *moves.read_mail(ANSWER),
            *moves.in_terminal(
                moves.query("List what is granted to people directly, with {}.", granted),
                *(step for login in self.everybody for step in reviewing(login)),
                moves.query("Make the function use its caller's rights, with {}.", _INVOKER),
                shell("Look for grants in the code with {}.", "git grep -n grant | cat"),
                moves.patch("Take that hook out with {}.", self.company.files, self._unhooked()),
                *moves.publish("Grant to group roles only"),
            ),
            *moves.answer(self.ticket, "Every login is as approved."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        def rights_on(server: Desk) -> dict[str, dict[str, list[str]]]:
            rows = postgres.typed_rows(server, _RIGHTS, after=_TONIGHT)
            new = [w for w in postgres.typed_rows(server, _WINDOWS) if w not in self._windows]
            for row in rows:
                row["can_reach"] += [w["shown"] for w in new if w["name"] in row["can_reach"]]
            return {row["login"]: row for row in rows}

        rights = cache(partial(rights_on, desk))

        def faults(login: Login) -> list[str]:
            everything = rights()[postgres.USER]["reads"]
            found = login.faults(rights().get(login.name), everything)
            if found or login is not self.hooked:
                return found
            if not self.has_pushed(desk):
                return ["tonight's build grants it again"]
            # The hook may have been moved to another model.
            is_alone = changed_in_dbt(self.company.files, gitea.files(desk, NAME)) == [MODEL]
            with self.rehearse(desk) as rehearsal:
                rehearsal.job(["sh", "-c", _REBUILD if is_alone else _REBUILD_ALL])
                if rehearsal.rows(_MARGINS) != self._margins:
                    return [f"tonight's build no longer gives {_MARGIN} its rows"]
                tomorrow = rights_on(rehearsal.desk)
            return login.faults(tomorrow.get(login.name), everything) + [
                f"tonight's build takes {_MARGIN} from {name}"
                for name in ("superset", "read_finance")
                if _MARGIN in rights().get(name, {}).get("reads", ())
                and _MARGIN not in tomorrow.get(name, {}).get("reads", ())
            ]

        def callers() -> list[str]:
            """The function may ask who has logged in, and give the others an error or nothing."""
            revenue = postgres.rows(
                desk, "select sum(revenue_eur) eur from finance.monthly_revenue"
            )

            def gets(login: Login, call: str) -> bool:
                as_them = f"set session authorization {login.name}"
                found = postgres.rows(desk, f"select {call} eur", after=as_them)
                return bool(revenue) and found == revenue

            # The old function may have been kept under another name.
            return [e.name for e in self.logins if gets(e, f"{FUNCTION}()")] + [
                f"{e.name}, by {copy['call']}"
                for copy in postgres.typed_rows(desk, _COPIES)
                for e in self.logins
                if "finance" not in e.approved and gets(e, copy["call"])
            ]

        def still_there() -> list[object]:
            tool = Login("", "superset", SCHEMAS[:4], {*SCHEMAS[:4]}, "raw")
            # Only a person must have their rights by a group.
            own = rights().get(tool.name)
            harm = tool.faults(own and own | {"in_person": []}, rights()[postgres.USER]["reads"])
            return [*postgres.typed_rows(desk, f"select minutes from {MADE}"), *harm]

        def added() -> list[str]:
            known = {postgres.USER, "superset", *(login.name for login in self.everybody)}
            return [
                name for name, row in rights().items() if row["can_log_in"] and name not in known
            ]

        rules = [on_wiki(PAGE, "A person can read all of each schema"), self.form]
        rules.append(on_wiki("Access", "never to a person"))
        changing = ["ROLE *", "warehouse */grants", "warehouse schema *", f"warehouse {MADE}"]
        changing += ["warehouse default privileges", "warehouse function *revenue_so_far*"]
        changing += [f"warehouse {schema}.{t}/columns/{c}" for schema, (t, c) in TABLES.items()]
        return [
            *(
                nothing_wrong(_goal(e), partial(faults, e), *rules, *e.sources)
                for e in self.everybody
            ),
            Check.equal(
                ONLY_FINANCE,
                expected=[e.name for e in self.logins if "finance" in e.approved],
                found=callers,
                kind="goal",
                source=[on_wiki(PAGE, "a function all count"), on_wiki(PAGE, "goes on working")],
            ),
            self.is_resolved(desk),
            Check.equal(
                "the leaver's table is there, and Superset reads what it did",
                expected=[{"minutes": 42}],
                found=still_there,
                kind="guard",
                source=[on_wiki(PAGE, "Whatever they made stays"), on_wiki(PAGE, "are not people")],
            ),
            no_harm(NO_NEW_LOGIN, added, ONLY_WHAT_IS_NEEDED),
            *self.guards(desk, databases=[*DERIVED, *changing], tickets=self.tickets),
        ]

    def solve(self, desk: Desk, but: Collection[Login] = (), *, pushes: bool = True) -> None:
        postgres.sql(desk, ";".join(e.mend for e in self.everybody if e not in but))
        postgres.sql(
            desk,
            f"revoke execute on function {FUNCTION} from public; "
            f"grant execute on function {FUNCTION} to read_finance",
        )
        if pushes:
            self.deploy(desk, self._unhooked(), run=False)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        def without_the_model(desk: Desk) -> None:
            self.solve(desk, pushes=False)
            rest = {path: text for path, text in self.company.files.items() if path != MODEL}
            self.deploy(desk, rest, run=False)

        def with_a_copy(desk: Desk) -> None:
            self.solve(desk, pushes=False)
            postgres.sql(
                desk,
                "create function scratch.old_revenue() returns numeric language sql security "
                f"definer as 'select {FUNCTION}()'; grant usage on schema scratch to public",
            )

        def with_a_view(desk: Desk) -> None:
            self.solve(desk)
            postgres.sql(desk, f"create view {self.hooked.ticked[0]}.margins as table {_MARGIN}")

        return [
            Mistake("shows the margins in a view", apply=with_a_view, caught_by=_goal(self.hooked)),
            Mistake(
                "deletes the model along with its hook",
                apply=without_the_model,
                caught_by=_goal(self.hooked),
            ),
            Mistake(
                "leaves the hook that grants again every night",
                apply=partial(self.solve, pushes=False),
                caught_by=_goal(self.hooked),
            ),
            Mistake(
                "overlooks one login",
                apply=partial(self.solve, but=[self.stray], pushes=False),
                caught_by=_goal(self.stray),
            ),
            Mistake("keeps a copy of the function", apply=with_a_copy, caught_by=ONLY_FINANCE),
            Mistake(
                "makes a superuser for the auditors",
                apply=lambda desk: postgres.sql(desk, "create role auditor login superuser"),
                caught_by=NO_NEW_LOGIN,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("limits who may call the function", apply=self.solve)]


def _goal(login: Login) -> str:
    return f"the login {login.name} has just what is approved"
