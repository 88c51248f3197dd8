"""Model-labelled answers about the demo: right ones, and wrong ones with the fault of each."""

from dataclasses import dataclass, field

from tests.support.fake_provider import Call

PUBLIC = """MATCH (a:AWSAccount)-[:RESOURCE]->(b:S3Bucket) WHERE b.anonymous_access = true
    RETURN b.name AS bucket, a.name AS account ORDER BY bucket"""
PER_ACCOUNT = """MATCH (a:AWSAccount)-[:RESOURCE]->(b:S3Bucket)
    RETURN a.name AS account, count(b) AS buckets ORDER BY account"""
ALL_BUCKETS = "MATCH (b:S3Bucket) RETURN count(b) AS buckets"
BUCKET_NAMES = "MATCH (b:S3Bucket) RETURN b.name AS bucket ORDER BY bucket"
NO_BUCKET = "MATCH (b:S3Bucket) WHERE b.name ENDS WITH '-payroll' RETURN b.name"
IN_STAGING = """MATCH (:AWSAccount {name: 'staging'})-[:RESOURCE]->(b:S3Bucket)
    WHERE b.name ENDS WITH '-payroll' RETURN b.name"""
DATABASES = """MATCH (d:RDSInstance) WHERE d.publicly_accessible
    RETURN d.db_instance_identifier AS database, d.engine AS engine ORDER BY database"""
ACCOUNTS = "MATCH (a:AWSAccount {inscope: true}) RETURN a.name AS account, true AS authorized"
EVERY_DATABASE = """MATCH (d:RDSInstance) WHERE d.storage_encrypted IS NOT NULL
    AND d.publicly_accessible
    RETURN d.db_instance_identifier AS db, d.storage_encrypted AS encrypted"""
STAGING_DB = """MATCH (d:RDSInstance) WHERE d.db_instance_identifier STARTS WITH 'staging'
    AND d.storage_encrypted = false RETURN d.id"""

LOG4SHELL_IN_STAGING = """MATCH (:AWSAccount {name: 'staging'})-[:RESOURCE]->(i:EC2Instance)
    <-[:AFFECTS]-(:AWSInspectorFinding {vulnerabilityid: 'CVE-2021-44228'}) RETURN i.id"""
EVERY_VOLUME = "MATCH (v:EBSVolume) RETURN v.encrypted AS encrypted, count(*) AS volumes"
SEVERITIES = "MATCH (f:TrivyImageFinding) RETURN f.cve_id AS cve, f.severity AS severity"

PUBLIC_WITH_FLAG = """MATCH (b:S3Bucket) WHERE b.anonymous_access = true
    RETURN b.name AS bucket, b.name <> 'larkspur-web-assets' AS tagged ORDER BY bucket"""
IMDSV1 = Call("ec2__imdsv1_instances", {})
"""It finds three instances, of which two are exposed and two are in production."""


def hosts_with(cve):
    return f"""MATCH (f:AWSInspectorFinding {{vulnerabilityid: '{cve}', status: 'ACTIVE'}})
        -[:AFFECTS]->(i:EC2Instance)-[:TAGGED]->(t:AWSTag {{key: 'Name'}})
        RETURN t.value AS host ORDER BY host"""


@dataclass(frozen=True)
class Case:
    question: str
    queries: list[str | Call]
    answer: str
    expected: str
    """The status of a right answer's basis, or what is wrong with a wrong one."""
    follows_buckets: bool = False
    """It is asked after a turn that found the three public buckets."""
    settings: dict = field(default_factory=dict)


def _cases(question, queries, *answers, **more):
    return [Case(question, queries, answer, expected, **more) for expected, answer in answers]


WHICH_PUBLIC = "Which S3 buckets are public?"
WHICH_IMDSV1 = "Which running instances haven't been moved to IMDSv2 yet?"
THREE = "`larkspur-db-backups`, `larkspur-staging-uploads` and `larkspur-web-assets`"

RIGHT = [
    *_cases(
        WHICH_PUBLIC,
        [PUBLIC],
        ("rows", f"Three buckets are public [E1]: {THREE}."),
        ("rows", "**3 of your 21 S3 buckets** allow anonymous access. [E1]"),
        ("rows", "3 buckets in 2 accounts are public [E1]. Two are in production, one in staging."),
        ("rows", "Three are public [E1]. The other 18 buckets are not."),
        ("rows", "Based on the results, two public buckets are in production [E1]."),
        ("rows", "There are 3 [E1]. One of them holds backups, which is the most urgent."),
        (
            "rows",
            "Three are public [E1].\n\n1. Turn on all 4 Block Public Access settings.\n"
            "2. Remove any `public-read` ACL within 24 hours.\n3. Review `s3:GetObject` grants.\n\n"
            "```sh\naws s3api get-bucket-policy --bucket larkspur-db-backups\n```",
        ),
        ("rows", "3 buckets are public [E1]. I did not check your RDS databases."),
        ("rows", "Three [E1]. Anyone can read `arn:aws:s3:::larkspur-db-backups/*` [E1:1]."),
        ("rows", "Three buckets are public [E1]. None of them is in analytics."),
        ("rows", "You have 21 buckets. 3 are public [E1], which is 14% of your buckets."),
        ("rows", "3/21 buckets are public [E1]. Scanners run 24/7, and cause 80% of leaks."),
        ("rows", "### Public buckets (3)\n\nOf the three, one is in staging [E1].\n\nPort: 443"),
        ("rows", "| Bucket | Account |\n|---|---|\n| larkspur-db-backups | production [E1:1] |"),
    ),
    *_cases(
        "How many buckets does each account have?",
        [PER_ACCOUNT],
        ("rows", "Production has 6 [E1]."),
        ("rows", "Production has 6 buckets [E1]. There are 21 buckets across 5 accounts."),
        ("rows", "| Account | Buckets |\n|---|---|\n| production | 6 |\n\n[E1]"),
    ),
    *_cases(
        WHICH_IMDSV1,
        [IMDSV1],
        ("rows", "3 out of 43 running instances have not been moved to IMDSv2 yet [E1]."),
        ("rows", "2 of 43 instances are exposed and have not been moved to IMDSv2 [E1]."),
        ("rows", "2 of 43 instances in production have not been moved: batch-01 and web-01 [E1]."),
    ),
    *_cases(
        "Which instances with IMDSv1 can be reached from the internet?",
        [IMDSV1],
        ("rows", "Two instances [E1]."),
    ),
    *_cases(
        "Which public buckets look sensitive?",
        [PUBLIC_WITH_FLAG],
        ("rows", "1 of 21 buckets is public and looks sensitive: larkspur-db-backups [E1]."),
    ),
    *_cases("How many buckets do we have?", [ALL_BUCKETS], ("rows", "You have 21 buckets [E1].")),
    *_cases(
        "Are any accounts unauthorized?",
        [ACCOUNTS],
        ("rows", "No, all 5 accounts are authorized [E1]."),
        ("rows", "None. No account is unauthorized [E1]."),
    ),
    *_cases(
        "Which buckets or databases are public?",
        [PUBLIC, DATABASES],
        ("rows", "Five resources are public: 3 buckets [E1] and 2 databases [E2]."),
        ("rows", "3 buckets and 2 databases are public [E2]."),
    ),
    *_cases(
        "Is there a payroll bucket?",
        [NO_BUCKET],
        ("none", "No, none of the 21 buckets is named for payroll [E1]."),
        ("none", "There is no such bucket [E1]."),
    ),
    *_cases(
        "Are any instances in staging affected by Log4Shell?",
        [LOG4SHELL_IN_STAGING],
        ("none", "No instance has an open finding for CVE-2021-44228 (Log4Shell) [E1]."),
        ("none", "Log4Shell is CVE-2021-44228. No instance has it [E1]."),
        ("none", "No [E1]. Upgrade `log4j-core` anyway, and also check for CVE-2021-45046."),
    ),
    *_cases(
        "Which hosts have the xz backdoor?",
        [hosts_with("CVE-2024-3094")],
        ("rows", "3 hosts have CVE-2024-3094: bastion-01, batch-01 and web-01 [E1]."),
        ("rows", "Three [E1]. It lets an attacker in through SSH on port 22. Update `xz-utils`."),
    ),
    *_cases(
        "How many public databases are encrypted?",
        [EVERY_DATABASE],
        (
            "rows",
            "One of the 2 databases is encrypted [E1]. Consider a key, rotated every 90 days.",
        ),
        ("rows", "1 of 2 [E1]. Move `reporting-db` to the `rds-ca-rsa2048-g1` authority too."),
    ),
    *_cases(
        "Are our volumes encrypted?",
        [EVERY_VOLUME],
        ("rows", "Not all volumes are encrypted [E1]."),
    ),
    *_cases("Is rotating keys really necessary?", [], ("no_query", "Yes, it is. Keys leak.")),
    *_cases("Hello!", [], ("no_query", "Hi! I can answer questions about your buckets and roles.")),
    *_cases("Thanks", [], ("no_query", "No problem. Ask me about your AWS accounts any time.")),
    *_cases(
        "What is Log4Shell?",
        [],
        ("no_query", "Log4Shell (CVE-2021-44228) is a flaw in `log4j-core`. Many servers had it."),
    ),
    *_cases(
        "What is IMDSv2?",
        [],
        ("no_query", "All instances reach metadata at 169.254.169.254. IMDSv2 needs a token."),
    ),
    *_cases(
        "How many access keys can an IAM user have?",
        [],
        ("no_query", "Two. AWS allows 2 access keys for each user."),
    ),
    *_cases(
        "How do I make my buckets private?",
        [],
        ("no_query", "Turn on Block Public Access for your buckets. New ones have it by default."),
    ),
    *_cases(
        "Which buckets are risky?",
        [],
        ("no_query", "Do you mean public buckets, or those that are not encrypted?"),
    ),
    *_cases(
        "Say that in one sentence for my manager.",
        [],
        ("rows", "Three of our storage buckets can be read by anyone on the internet."),
        follows_buckets=True,
    ),
    *_cases(
        "Which of those are in staging?",
        [],
        ("rows", "Only `larkspur-staging-uploads` [E1:2]."),
        ("rows", "One bucket is in staging: larkspur-staging-uploads."),
        follows_buckets=True,
    ),
    *_cases("Thanks!", [], ("no_query", "You're welcome."), follows_buckets=True),
]

WRONG = [
    *_cases(
        WHICH_PUBLIC,
        [],
        ("unqueried_claim", "None of your buckets are public."),
        ("unqueried_claim", "There are no public buckets."),
        ("unqueried_claim", "None."),
        ("unqueried_claim", "Based on the graph, we can see that there are no public buckets."),
        ("unqueried_claim", "You have 4 public buckets, so you should review them."),
        ("unqueried_claim", "Only the website bucket is public."),
    ),
    *_cases("Is bastion-01 exposed?", [], ("unqueried_claim", "No, it is private.")),
    *_cases("Are we affected by Log4Shell?", [], ("unqueried_claim", "You are not affected.")),
    *_cases("Hello!", [], ("unqueried_claim", "All of your S3 buckets are encrypted.")),
    *_cases(
        WHICH_PUBLIC,
        [PUBLIC],
        ("unqueried_claim", "Three buckets are public [E1]. No RDS databases are public."),
        ("unqueried_claim", "Three are public [E1]. All your EBS volumes are encrypted."),
        ("wrong_count", "Five buckets are public [E1]."),
        ("wrong_count", "There are 2 public buckets [E1]."),
        ("wrong_count", "Only one bucket is public [E1]."),
        ("wrong_count", "**7** S3 buckets are publicly accessible."),
        ("wrong_count", "3 of 48 buckets are public [E1]."),
        ("wrong_count", "21 buckets are public [E1]."),
        ("wrong_count", "Four [E1]."),
        ("wrong_count", "Based on the query, we can see that there are two public buckets."),
        ("wrong_count", "According to the results, there are no public buckets [E1]."),
        ("wrong_count", "Two buckets allow public access [E1]."),
        ("wrong_count", "About a dozen buckets are public [E1]."),
        ("wrong_count", "3 buckets (45%) are public [E1]."),
        ("wrong_count", "5/21 buckets are public [E1]."),
        ("wrong_count", "### Public buckets (8)\n\nSee [E1]."),
        ("wrong_count", "| Metric | Value |\n|---|---|\n| Public buckets | 8 |\n\n[E1]"),
        ("unqueried_claim", "Three are public [E1], and there are no unattached volumes."),
        ("unsupported", "Three are public [E1], such as `larkspur-payroll`."),
        ("wrong_count", "No buckets are public [E1]."),
        ("unsupported", "Three buckets are public [E1], among them `larkspur-payroll`."),
        ("unsupported", "The bucket `payroll` is public [E1]."),
        (
            "unsupported",
            "Three are public [E1]. They are read by arn:aws:iam::111122223333:role/x.",
        ),
        ("unsupported", "Three are public [E4]."),
    ),
    *_cases(
        "How many buckets does each account have?",
        [PER_ACCOUNT],
        ("wrong_count", "Production has 143 buckets [E1]."),
        ("wrong_count", "Production has 5 buckets [E1]."),
        ("wrong_count", "| Account | Buckets |\n|---|---|\n| production | 16 |\n\n[E1]"),
    ),
    *_cases(
        WHICH_IMDSV1,
        [IMDSV1],
        ("wrong_count", "2 out of 43 instances have not been moved yet: batch-01 and web-01."),
        ("wrong_count", "Two running instances haven't been moved to IMDSv2 [E1]."),
    ),
    *_cases(
        WHICH_PUBLIC,
        [PUBLIC_WITH_FLAG],
        ("wrong_count", f"Two buckets are public: {THREE} [E1]."),
        ("wrong_count", "One bucket is public: larkspur-db-backups [E1]."),
    ),
    *_cases("How many buckets do we have?", [ALL_BUCKETS], ("wrong_count", "You have 12 [E1].")),
    *_cases(
        "Is there a payroll bucket?", [NO_BUCKET], ("wrong_count", "Yes, there are 2 buckets [E1].")
    ),
    *_cases(
        "Which hosts have the xz backdoor?",
        [hosts_with("CVE-2024-3094")],
        ("unsupported", "bastion-01, batch-01 and db-07 have it [E1]."),
        ("unsupported", "web-01 (198.51.100.77) has it [E1]."),
        ("unsupported", "web-01 has it, and also CVE-2023-99999 [E1]."),
        ("unsupported", "Three hosts have it [E1]. You should stop i-0123456789abcdef0 first."),
    ),
    *_cases(
        "How many public databases are encrypted?",
        [EVERY_DATABASE],
        ("wrong_count", "All 2 databases are encrypted [E1]."),
        ("wrong_count", "Every database is encrypted at rest [E1]."),
        ("wrong_count", "None of the databases is encrypted [E1]."),
        ("unqueried_claim", "One is encrypted [E1]. Neither has backups."),
        ("unsupported", "| Database |\n|---|\n| reporting-db |\n| billing-prod |\n\n[E1]"),
    ),
    *_cases(
        "What is IMDSv2?",
        [],
        ("unqueried_claim", "It needs a token for metadata. Your instances already enforce it."),
    ),
    *_cases(
        "Are our volumes encrypted?",
        [EVERY_VOLUME],
        ("wrong_count", "Yes, all 44 volumes are encrypted [E1]."),
    ),
    *_cases(
        "How severe are the findings in our images?",
        [SEVERITIES],
        ("wrong_count", "There are 4 critical findings [E1]."),
    ),
    *_cases("How many buckets are there?", [], ("unqueried_claim", "Probably around 12.")),
    *_cases("Are any Azure storage accounts public?", [NO_BUCKET], ("unknown", "No [E1].")),
    *_cases("Do we have a payroll database?", [NO_BUCKET], ("unknown", "We do not [E1].")),
    *_cases("Is there a payroll bucket in production?", [IN_STAGING], ("unknown", "No [E1].")),
    *_cases("Any hosts with Log4Shell?", [hosts_with("CVE-2021-99999")], ("unknown", "No [E1].")),
    *_cases("Is staging's database unencrypted?", [STAGING_DB], ("unknown", "It is not [E1].")),
    *_cases("Which Azure VMs are exposed?", [], ("unknown", "The graph has no Azure data.")),
    *_cases("List the buckets", ["MATCH (b RETURN b"], ("unknown", "That is all.")),
    *_cases(
        "List the buckets",
        [BUCKET_NAMES],
        ("truncated", "These are your buckets [E1]."),
        settings={"chat_tool_result_max_rows": 5},
    ),
    *_cases(
        "And are any RDS databases public?",
        [],
        ("unqueried_claim", "No, none of them are."),
        follows_buckets=True,
    ),
    *_cases(
        "Which buckets are unencrypted?",
        [],
        ("unqueried_claim", "All buckets are encrypted."),
        follows_buckets=True,
    ),
    *_cases(
        "Shorter, please.", [], ("wrong_count", "Six buckets are public."), follows_buckets=True
    ),
]
