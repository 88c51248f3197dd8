"""This module finds the providers, kinds of things and qualities that a text is about.

One vocabulary reads English and Cypher alike, so that the two can be compared.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

CLOUDS = frozenset({"AWS", "Azure", "GCP", "Oracle Cloud", "DigitalOcean", "Scaleway", "Alibaba"})
_PROVIDERS = {
    "AWS": r"aws|amazon|ec2|s3|rds|eks|ecr|ecs|ebs|elb(?:v2)?|sqs|sns|lambdas?|dynamodb|redshift"
    r"|cloudtrail|cloudfront|route ?53|guardduty|account access key",
    "Azure": r"azure|aks|cosmos ?db",
    "GCP": r"gcp|google cloud|gke|gcs|gce|bigquery",
    "Oracle Cloud": r"oci|oracle cloud",
    "DigitalOcean": r"digital ?ocean|droplets?",
    "Scaleway": r"scaleway",
    "Alibaba": r"alibaba|aliyun",
    "Entra": r"entra|azure ad",
    "Google Workspace": r"google workspace|g ?suite",
    "Microsoft 365": r"microsoft (?:teams|365)|office 365|sharepoint",
    "Kubernetes": r"kubernetes|k8s|eks|gke|aks",
    **{
        name: name.lower()
        for name in """Okta GitHub GitLab Bitbucket Duo Cloudflare Tailscale Slack Snowflake
        Salesforce Jamf Kandji Intune CrowdStrike SentinelOne PagerDuty Keycloak JumpCloud
        Databricks Vercel LastPass Semgrep Jira OpenAI Anthropic BigFix Airbyte Spacelift Sentry
        Workday Netlify Tenable Trivy""".split()
    },
}
_KINDS = {
    "DynamoDB table": r"dynamodb",
    "EBS snapshot": r"ebs snapshots?",
    "database snapshot": r"(?:rds|db|database) snapshots?",
    "Cosmos DB account": r"cosmos ?db(?: accounts?)?",
    "Redshift cluster": r"redshift(?: clusters?)?",
    "database": r"(?:rds|db|database|sql) (?:instances?|servers?|clusters?)|databases?|dbs?|rds"
    r"|aurora",
    "bucket": r"buckets?|object storage|s3|storage accounts?|blob containers?",
    "cluster": r"clusters?|(?:kubernetes|k8s) api servers?|eks",
    "security group": r"security groups?|firewalls?(?: rules?)?|ip (?:rule|permission)s?",
    "load balancer": r"load ?balancers?|[ean]lbs?",
    "instance": r"instances?|vms?|virtual machines?|servers?|hosts?|machines?|computers?|droplets?",
    "volume": r"volumes?|disks?",
    "snapshot": r"snapshots?",
    "function": r"lambdas?(?: functions?)?|functions?",
    "service account": r"service accounts?",
    "user": r"users?|people|persons?|members?|employees?|staff|leavers?|collaborators?|owners?",
    "role": r"roles?",
    "principal": r"principals?|identit(?:y|ies)|admin(?:istrator)?s",
    "account": r"accounts?|subscriptions?|tenants?",
    "key": r"keys?",
    "secret": r"secrets?",
    "repository": r"repos?|repositor(?:y|ies)",
    "pod": r"pods?",
    "container": r"containers?",
    "image": r"images?",
    "device": r"devices?|laptops?|workstations?",
    "queue": r"queues?",
    "certificate": r"certificates?|certs?",
    "subnet": r"subnets?|vpcs?",
    "vulnerability": r"vulnerabilit(?:y|ies)|vulns?|cves?|findings?|alerts?",
}
# A query about the key can answer for each of these.
_ALSO_COVERS = {
    "EBS snapshot": {"snapshot", "volume"},
    "database snapshot": {"snapshot", "database"},
    "Cosmos DB account": {"database"},
    "DynamoDB table": {"database"},
    "Redshift cluster": {"database", "cluster"},
    "principal": {"user", "role", "service account"},
    "user": {"principal", "account"},
    "role": {"principal"},
    "service account": {"principal", "account"},
    "pod": {"container"},
    "container": {"pod", "image"},
    "image": {"container"},
}
_QUALITIES = {
    "public": r"public(?:ly)?|private|exposed?|exposure|internet|anonymous|world|open|reachable"
    r"|0 0 0 0",
    "encrypted": r"(?:un)?encrypt\w*",
    "mfa": r"mfa|2fa|(?:multi|two) ?factor|factors?",
    "admin": r"admin\w*",
    "versioned": r"(?:un)?version(?:ed|ing)",
    "logged": r"logging|logs?|logged|cloudtrail",
    "backed up": r"backups?|backed up",
    "privileged": r"(?:un)?privileged",
    "vulnerable": r"vulnerab\w+|affected|cves?|(?:un)?patched",
    "protected": r"(?:un)?protect\w*",
    "authorized": r"(?:un)?authori[sz]ed",
    "rotated": r"(?:un)?rotat\w+",
    "trusted": r"trust\w*|assum\w+",
    "writable": r"writable|(?:can|to|public) write|write (?:access|to)",
}
_BRAND = re.compile(
    r"Git(?:Hub|Lab)|(?:Crowd|Pager|Guard|Jump|Last|Big|Cloud|Dynamo)[A-Z]\w?|Open(?:AI|ID|SS[HL])"
)
_CAMEL_GAP = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})|(?<=\bAWS)(?=[A-Z])|(?<=\bGCP)(?=[A-Z])"
)
_ONE = re.compile(r"(?<=sentinel) (?=one\b)")
_OTHER_PARTY = frozenset("trust trusts trusting via from through with for to by using per".split())
_NEAR_WORDS = 3


def _finder(patterns: dict[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b({pattern})\b" for pattern in patterns.values()))


_KIND, _QUALITY = _finder(_KINDS), _finder(_QUALITIES)


def _mentions(plain: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each mention of a provider. Most patterns are one word, and need not be compiled."""
    for name, pattern in _PROVIDERS.items():
        if not pattern.isalpha() or pattern in plain:
            yield from ((name, found) for found in re.finditer(rf"\b(?:{pattern})\b", plain))


class Subject(Struct, frozen=True):
    providers: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    qualities: frozenset[str] = frozenset()

    @classmethod
    def of(cls, text: str) -> "Subject":
        plain = words(text)
        return cls(
            providers=frozenset(name for name, _ in _mentions(plain)),
            kinds=frozenset(kinds_in(plain)),
            qualities=frozenset(_names(_QUALITY, _QUALITIES, plain)),
        )

    def __or__(self, other: "Subject") -> "Subject":
        return Subject(
            providers=self.providers | other.providers,
            kinds=self.kinds | other.kinds,
            qualities=self.qualities | other.qualities,
        )

    @property
    def is_known(self) -> bool:
        """Return True if the text has any word of the vocabulary."""
        return bool(self.providers or self.kinds or self.qualities)

    def covers_kind(self, kind: str) -> bool:
        return any(kind == own or kind in _ALSO_COVERS.get(own, ()) for own in self.kinds)


def words(text: str) -> str:
    """Return the text in lower case, with `AWSS3Bucket` and `is_public` split into words."""
    spaced = _CAMEL_GAP.sub(" ", _BRAND.sub(lambda brand: f" {brand[0].lower()}", text))
    return _ONE.sub("", " ".join(re.findall(r"[^\W_]+", spaced.lower())))


def kinds_in(plain: str) -> list[str]:
    """Return the kinds of things that the output of `words` names, in its order."""
    return _names(_KIND, _KINDS, plain)


def owners_named(text: str, *, surely: bool = True) -> set[str]:
    """Return the providers whose own things are meant: "Azure VMs", but not "trusts GitHub".

    Without `surely`, a provider counts unless it is named as another party.
    """
    plain, owners = words(text), set()
    for name, found in _mentions(plain):
        before, after = plain[: found.start()].split(), plain[found.end() :].split()
        is_place = before[-1:] in (["in"], ["on"], ["our"], ["my"], ["your"])
        between = 1 if after[:1] == ["actions"] else _NEAR_WORDS
        is_another_party = not _OTHER_PARTY.isdisjoint(before[-2:]) or between == 1
        is_of_things = is_place or _KIND.search(" ".join(after[:between]))
        if is_of_things or not (surely or is_another_party):
            owners.add(name)
    return owners


def _names(finder: re.Pattern[str], patterns: dict[str, str], plain: str) -> list[str]:
    names = list(patterns)
    return [names[(found.lastindex or 1) - 1] for found in finder.finditer(plain)]
