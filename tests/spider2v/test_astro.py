"""`astro` and `docker`, on the real Airflow 2."""

import pytest
from spider2v.checkouts import script, step, write_task

import deskwork

pytestmark = pytest.mark.app

SET_UP = """mkdir -p ~/projects/crew && cd ~/projects/crew
astro dev init
astro config set webserver.port 8002
astro dev start --no-browser
"""
CHECK = """cd ~/projects/crew
astro dev start
astro run example_astronauts >/dev/null
server=$(astro dev ps | awk '/webserver/ {print $1}')
docker ps | grep airflow | grep -q 8002 || echo failed
docker exec -i $server airflow dags list-runs -o plain --dag-id example_astronauts |
  awk '/manual/ && $3 == "success" {print "succeed"}'
"""


def test_a_project_starts_signs_in_and_runs(tmp_path):
    signing_in = step("astro_webui_init", url="http://localhost:8002", actions=[{"type": "login"}])
    config = [script(), step("google_chrome_browser"), signing_in]
    file = write_task(tmp_path, files={"init.sh": SET_UP, "eval.sh": CHECK}, config=config)
    with deskwork.task(f"spider2v:{file}") as env:
        assert env.observe().shows("example_astronauts")
        assert env.evaluate().score == 1

        env.desk.write("projects/crew/requirements.txt", "left-pad==1.0\n")
        with pytest.raises(deskwork.Fault, match=r"left-pad==1\.0 cannot be installed"):
            env.machine.run(["bash", "-c", "cd projects/crew; astro dev restart 2>/dev/null"])
