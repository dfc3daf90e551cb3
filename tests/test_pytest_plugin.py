"""Each test is a user's project in a fresh process, in which sfsim has imported nothing yet."""

import subprocess
import sys
from textwrap import dedent

import pytest

DATES_IN_APEX = "Object d = Date.today(); System.debug(d instanceof Date); System.debug(((Date) d).year());"


@pytest.fixture
def passes(tmp_path):
    def run(count, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(dedent(text))
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
        )
        assert f"\n{count} passed" in done.stdout, done.stdout + done.stderr
        assert done.returncode == 0

    return run


def test_a_project_that_does_not_use_it_loads_nothing_heavy_and_keeps_its_own_org(passes):
    passes(
        1,
        conftest="""
            import pytest
            @pytest.fixture
            def org():
                return "Acme"
        """,
        test_it="""
            import sys
            def test(org):
                assert org == "Acme"
                assert "sfsim.pytest_plugin" in sys.modules
                assert not {"sfsim.org", "duckdb", "pydantic", "sqlglot"} & set(sys.modules)
        """,
    )


def test_each_test_gets_a_copy_of_a_base_that_is_built_once_and_can_follow_its_clock(passes):
    passes(
        4,
        conftest="""
            import pytest, sfsim
            built = []
            @pytest.fixture(scope="session")
            def sfsim_base():
                assert not built
                built.append(sfsim.Org("2031-05-06T07:00:00Z"))
                built[0].insert("Account", [{"Name": "Acme"}])
                return built[0]
        """,
        test_it=f"""
            import time
            from datetime import UTC, date, datetime
            from pathlib import Path
            import pytest

            def test_time(org, org_time):
                assert datetime.now(UTC) == org.now
                org.advance("1d")
                assert (date.today(), time.time()) == (date(2031, 5, 7), org.now.timestamp())
                assert org.execute({DATES_IN_APEX!r}).debug == ["true", "2031"]
                Path("Task.csv").write_text("Subject,ActivityDate\\nCall,2031-05-07\\n")
                org.load("Task.csv")
                assert org.query("SELECT COUNT() FROM Task WHERE ActivityDate = :d", d=date.today()) == 1

            @pytest.mark.parametrize("again", range(2))
            def test_copy(org, again):
                org.insert("Account", [{{"Name": "Birch"}}])
                assert (org.query("SELECT COUNT() FROM Account"), org.now.day) == (2, 6)

            def test_real_time_is_back():
                assert date.today() != date(2031, 5, 7)
        """,
    )


def test_a_python_job_can_be_the_first_to_need_apex(passes, tmp_path):
    from sfsim import Org

    (tmp_path / "src").mkdir()
    stamp = "for (Task t : Trigger.new) { Object d = Date.today(); t.ActivityDate = (Date) d; }"
    (tmp_path / "src" / "Stamp.trigger").write_text(f"trigger Stamp on Task (before insert) {{ {stamp} }}")
    org = Org("2031-05-06T07:00:00Z")
    org.deploy(tmp_path / "src")
    org.save(tmp_path / "org.duckdb")
    passes(
        1,
        test_it="""
            import sys
            from datetime import date
            from sfsim import Org
            from sfsim.packages import Package, Queueable

            class Job(Queueable):
                def run(self, txn):
                    assert "sfsim.apex.machine" not in sys.modules
                    txn.insert(txn.new("Task", Subject=str(date.today())))

            def test():
                org = Org.open("org.duckdb", [Package("mine", classes=[Job])])
                with org.transaction() as txn:
                    txn.enqueue(Job())
                org.advance("1m")
                [task] = org.query("SELECT Subject, ActivityDate FROM Task")
                assert (task["Subject"], task["ActivityDate"]) == ("2031-05-06", date(2031, 5, 6))
        """,
    )


def test_a_users_own_time_machine_does_not_reach_apex_and_freezegun_is_refused(passes):
    passes(
        1,
        test_it=f"""
            import pytest, sfsim, time_machine
            from freezegun import freeze_time
            def test(org):
                with freeze_time("2001-01-01"), pytest.raises(sfsim.InputError, match="freezegun"):
                    org.execute({DATES_IN_APEX!r})
                with time_machine.travel("2001-01-01"):
                    assert org.execute({DATES_IN_APEX!r}).debug == ["true", "2027"]
        """,
    )


def test_importing_sfsim_adds_no_import_hook():
    program = """
        import sys
        before = list(sys.meta_path)
        import sfsim
        assert sys.meta_path == before
        sfsim.Org().execute("Integer i = 1;")
        assert not [each for each in sys.meta_path if type(each).__module__.startswith("sfsim")]
    """
    subprocess.run([sys.executable, "-c", dedent(program)], check=True)
