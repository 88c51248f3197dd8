"""Report real CVEs, on images as Trivy does and on instances as Amazon Inspector does."""

from msgspec import Struct

from seizu_core.demo import labels
from seizu_core.demo.account import DemoAccount
from seizu_core.demo.builder import DOMAIN, Builder, digest
from seizu_core.demo.ec2 import Instance


class DemoCve(Struct, frozen=True):
    id: str
    score: float
    package: str
    installed: str
    fixed: str
    title: str

    @property
    def severity(self) -> str:
        return "CRITICAL" if self.score >= 9 else "HIGH" if self.score >= 7 else "MEDIUM"


XZ = DemoCve("CVE-2024-3094", 10.0, "xz-utils", "5.6.0", "5.6.2", "Backdoor in liblzma")
LOG4SHELL = DemoCve(
    "CVE-2021-44228",
    10.0,
    "org.apache.logging.log4j:log4j-core",
    "2.14.1",
    "2.15.0",
    "Log4Shell: code execution through JNDI lookups",
)
SPRING4SHELL = DemoCve(
    "CVE-2022-22965",
    9.8,
    "org.springframework:spring-beans",
    "5.3.17",
    "5.3.18",
    "Spring4Shell: code execution through data binding",
)
JENKINS = DemoCve("CVE-2024-23897", 9.8, "jenkins", "2.441", "2.442", "File read through the CLI")
REGRESSHION = DemoCve(
    "CVE-2024-6387", 8.1, "openssh-server", "9.6p1", "9.8p1", "regreSSHion: signal race in sshd"
)
RAPID_RESET = DemoCve(
    "CVE-2023-44487", 7.5, "golang.org/x/net", "0.15.0", "0.17.0", "HTTP/2 Rapid Reset"
)
PHP = DemoCve("CVE-2024-3096", 6.5, "php", "8.2.17", "8.2.18", "Hash check accepts a blank input")
TERRAPIN = DemoCve(
    "CVE-2023-48795", 5.9, "openssh-client", "9.3p1", "9.6p1", "Terrapin: SSH prefix truncation"
)
_EXPLOITED = (XZ, LOG4SHELL, SPRING4SHELL, JENKINS, RAPID_RESET)


class Image(Struct, frozen=True):
    key: str
    uri: str
    digest: str


class Scanners:
    def __init__(self, account: DemoAccount) -> None:
        self._account = account
        self._graph = account.graph
        self._repositories: dict[str, str] = {}
        self._packages: set[str] = set()

    def image(self, name: str, tag: str, *cves: DemoCve, latest: bool = False) -> Image:
        account, graph = self._account, self._graph
        repository = f"ecr.{DOMAIN}/{name}"
        if name not in self._repositories:
            arn = account.arn("ecr", f"repository/{name}")
            self._repositories[name] = account.add_regional(
                labels.IMAGE_REPOSITORY, arn, arn=arn, name=name, uri=repository
            )
        sha = f"sha256:{digest(f'{name}:{tag}', 64)}"
        image = account.add_regional(labels.IMAGE, sha, digest=sha, type="image", os="linux")
        for each in (tag, "latest") if latest else (tag,):
            uri = f"{repository}:{each}"
            tagged = account.add_regional(
                labels.IMAGE_TAG, uri, uri=uri, tag=each, repo_uri=repository
            )
            graph.link(self._repositories[name], "REPO_IMAGE", tagged)
            graph.link(tagged, "IMAGE", image)
        for cve in cves:
            finding, package = _trivy_finding(graph, cve)
            graph.link(finding, "AFFECTS", image)
            graph.link(package, "DEPLOYED", image)
        return Image(image, f"{repository}:{tag}", sha)

    def inspect(self, instance: Instance, cve: DemoCve, status: str = "ACTIVE") -> None:
        account, graph = self._account, self._graph
        arn = account.arn("inspector2", f"finding/{digest(instance.id + cve.id, 32)}")
        finding = account.add_regional(
            labels.INSPECTOR_FINDING,
            arn,
            arn=arn,
            name=f"{cve.id} - {cve.package}",
            description=cve.title,
            type="PACKAGE_VULNERABILITY",
            status=status,
            severity=cve.severity,
            cvssscore=cve.score,
            vulnerabilityid=cve.id,
            cve_id=cve.id,
            instanceid=instance.id,
            awsaccount=account.id,
            fixavailable="YES",
            exploitavailable="YES" if cve in _EXPLOITED else "NO",
            firstobservedat=graph.ago(graph.random.randint(10, 60)),
        )
        graph.link(finding, "AFFECTS", instance.key)
        package = graph.shared(
            labels.INSPECTOR_PACKAGE,
            f"{cve.package}|{cve.installed}",
            name=cve.package,
            version=cve.installed,
        )
        graph.link(finding, "HAS", package)
        if package not in self._packages:
            self._packages.add(package)
            graph.link(account.key, "RESOURCE", package)


def _trivy_finding(graph: Builder, cve: DemoCve) -> tuple[str, str]:
    """Trivy has one finding for a CVE and one node for a package version, however many images."""
    finding = graph.shared(
        labels.TRIVY_FINDING,
        f"TIF|{cve.id}",
        name=cve.id,
        cve_id=cve.id,
        title=cve.title,
        severity=cve.severity,
        cvss_nvd_v3_score=cve.score,
        status="fixed",
    )
    package = graph.shared(
        labels.TRIVY_PACKAGE,
        f"{cve.installed}|{cve.package}",
        name=cve.package,
        version=cve.installed,
        installed_version=cve.installed,
    )
    if graph.first_time(f"{cve.id}/fix"):
        fix = graph.node(labels.TRIVY_FIX, f"{cve.fixed}|{cve.package}", version=cve.fixed)
        graph.link(finding, "AFFECTS", package)
        graph.link(package, "SHOULD_UPDATE_TO", fix)
        graph.link(fix, "APPLIES_TO", finding)
    return finding, package
