"""What results say of library calls that a job makes."""

from support import NOW, write_files

from sfsim import Org
from sfsim.analysis import findings

DEPLOY = """
Metadata.CustomMetadata record = new Metadata.CustomMetadata();
record.fullName = 'Rate.Basic';
record.label = 'Basic';
Metadata.DeployContainer container = new Metadata.DeployContainer();
container.addMetadata(record);
Metadata.Operations.enqueueDeployment(container, null);
"""


def test_a_failed_deployment_without_a_callback_is_still_reported():
    org = Org(NOW)
    org.execute(DEPLOY)
    org.advance("1m")
    (finding,) = findings(org)
    assert finding.kind == "failed-job"
    assert "Rate.Basic" in finding.evidence[0]


def test_a_date_that_the_locale_refuses_names_the_locale_as_an_assumption(tmp_path):
    tests = """@IsTest class Days {
        @IsTest static void canadian() { Date.parse('1990-01-31'); }
        @IsTest static void american() { Date.parse('1/31/1990'); }
    }"""
    org = Org(NOW)
    org.deploy(write_files(tmp_path, {"Days.cls": tests}))
    found = [(each.outcome, [unknown.title for unknown in each.reached]) for each in org.run_tests()]
    assert found == [("failed", ["locale of Date.parse en_US"]), ("passed", [])]
