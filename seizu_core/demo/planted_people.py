"""Plant the findings and near misses in Okta and GitHub."""

from msgspec import Struct

from seizu_core.demo import vulnerabilities as cves
from seizu_core.demo.builder import Builder
from seizu_core.demo.github import GitHub
from seizu_core.demo.iam import DemoPrincipal
from seizu_core.demo.okta import Okta, email_of


class Workforce(Struct, frozen=True):
    """Every division's staff and repositories belong to these."""

    okta: Okta
    github: GitHub
    applications: list[str]


def plant_people(graph: Builder, admin_role: DemoPrincipal) -> Workforce:
    okta, github = Okta(graph), GitHub(graph)
    applications = [okta.application("github", "GitHub"), okta.application("slack", "Slack")]
    _okta(graph, okta, applications, admin_role)
    _github(graph, github)
    return Workforce(okta, github, applications)


def _okta(graph: Builder, okta: Okta, applications: list[str], admin_role: DemoPrincipal) -> None:
    priya = okta.user("priya.raman", "Security", factors=["webauthn", "push"])
    okta.make_admin(priya, "SUPER_ADMIN", "Super Administrator")
    # He began to enrol a factor and never finished.
    tomas = okta.user("tomas.lindqvist", "IT", factors=[])
    okta.factor(tomas, "push", "PENDING_ACTIVATION")
    okta.make_admin(tomas, "ORG_ADMIN", "Organization Administrator")
    omar = okta.user("omar.haddad", "Engineering", factors=[])
    lena = okta.user("lena.fischer", "Engineering", factors=["sms", "push"], signed_in=70)
    okta.user("grace.okafor", "Finance", factors=["sms"], signed_in=140)
    okta.user("sam.ortiz", "Sales", signed_in=None, joined=200)
    okta.user("noor.aziz", "Sales", status="STAGED", factors=[], signed_in=None, joined=2)

    dana = okta.user(
        "dana.whitfield", "Engineering", status="DEPROVISIONED", factors=[], signed_in=60
    )
    okta.user("marco.bellini", "Engineering", status="DEPROVISIONED", factors=[], signed_in=220)
    okta.user("yuki.tanabe", "Engineering", status="SUSPENDED", signed_in=25)

    okta.group("engineering", [priya, omar, lena], applications)
    aws = okta.application("amazon_aws", "AWS Account Federation")
    admins = okta.group("aws-production-admins", [priya, tomas, dana], [aws])
    graph.link(admins, "ALLOWED_BY", admin_role.key)


def _github(graph: Builder, github: GitHub) -> None:
    member, owner = "MEMBER_OF", "ADMIN_OF"
    priya = github.user("praman", member, owner, email=email_of("priya.raman"))
    omar = github.user("ohaddad", member, email=email_of("omar.haddad"), has_2fa_enabled=False)
    lena = github.user("lfischer", member, email=email_of("lena.fischer"), has_2fa_enabled=None)
    # Two leavers that a plain comparison of `email` misses, and one who was removed properly.
    dana = github.user("dwhitfield", member, owner, email=email_of("Dana.Whitfield"))
    github.user(
        "ytanabe",
        member,
        email="yuki@example.org",
        organization_verified_domain_emails=[email_of("yuki.tanabe")],
    )
    github.user("mbellini", "UNAFFILIATED", email=email_of("marco.bellini"))
    github.user("release-bot", member)

    payments = github.repository("payments-api")
    storefront = github.repository("storefront", protects=None)
    terraform = github.repository("infra-terraform", protects="release/*")
    docs = github.repository("docs-site", private=False)
    github.repository("tracking-sdk", private=False, protects="*")
    github.repository("old-tracker", private=False, protects=None, archived=True)
    github.team("payments", [omar, lena], [payments, storefront])
    github.team("infrastructure", [priya, dana], [terraform, docs])

    contractor = github.user("kai-contractor", email="kai@example.net", has_2fa_enabled=None)
    graph.link(contractor, "OUTSIDE_COLLAB_WRITE", payments)
    auditor = github.user("audit-partner", email="audit@example.com", has_2fa_enabled=None)
    graph.link(auditor, "OUTSIDE_COLLAB_READ", terraform)

    github.alert(payments, cves.LOG4SHELL)
    github.alert(payments, cves.SPRING4SHELL, "fixed")
    github.alert(storefront, cves.RAPID_RESET)
