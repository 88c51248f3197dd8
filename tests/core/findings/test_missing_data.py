"""However a sync loses data, a finding that vanishes with it is not called fixed."""

import pytest
from msgspec.structs import replace

from tests.core.findings.conftest import build
from tests.support.cartography import synced

LABELS = """AWSS3Bucket AWSS3Acl AWSS3PolicyStatement AWSEC2Instance AWSEC2SecurityGroup AWSIpRange
    AWSIpPermissionInbound AWSEC2Route AWSInternetGateway AWSLoadBalancerV2 AWSELBV2Listener
    AWSInstanceProfile AWSLambda AWSKMSKey AWSRDSInstance AWSRDSSnapshot AWSEBSSnapshot AWSEBSVolume
    AWSUser AWSRole AWSGroup AWSPolicyStatement AWSTag""".split()
LINKS = """TRUSTS_AWS_PRINCIPAL POLICY_STATEMENT APPLIES_TO MEMBER_OF_EC2_SECURITY_GROUP POLICY
    EXPOSE ASSUMES ROUTES_TO_GATEWAY MEMBER_OF_IP_RULE""".split()
# Not `anonymous_access`, which a function with no policy lacks too.
PROPERTIES = "publicly_accessible ispublic publicipaddress".split()


def without(records, lost):
    gone = {each.id for each in records if lost in getattr(each, "labels", ())}
    for each in records:
        if not hasattr(each, "labels"):
            if each.type != lost and not {each.start, each.end} & gone:
                yield each
        elif each.id not in gone:
            kept = {key: value for key, value in each.properties.items() if key != lost}
            yield replace(each, properties=kept)


@pytest.mark.soak
@pytest.mark.timeout(900)
async def test_nothing_is_fixed_by_losing_a_label_a_link_or_a_property(open_client):
    records, client, fixed = synced("messy"), await open_client(), {}
    build("whole", records)
    for lost in (*LABELS, *LINKS, *PROPERTIES):
        build("part", list(without(records, lost)))
        scan = await client.scan("part", since="whole")
        fixed[lost] = [finding.title for finding in scan.findings if finding.status == "fixed"]
    assert not any(fixed.values()), "\n".join(
        f"{lost}: {each}" for lost, each in fixed.items() if each
    )
