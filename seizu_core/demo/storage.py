"""Add S3 buckets and RDS databases. Each is well configured unless an override says not."""

import json
from collections.abc import Sequence

from msgspec import Struct

from seizu_core.demo import labels
from seizu_core.demo.account import DemoAccount
from seizu_core.demo.builder import DOMAIN, digest
from seizu_core.demo.ec2 import DemoSecurityGroup
from seizu_core.demo.vpc import Vpc
from seizu_core.types.graph_records import Property

_BLOCKS = (
    "block_public_acls",
    "ignore_public_acls",
    "block_public_policy",
    "restrict_public_buckets",
)
NO_PUBLIC_ACCESS_BLOCK: dict[str, Property] = dict.fromkeys(_BLOCKS)
NO_ENCRYPTION: dict[str, Property] = {"default_encryption": False, "encryption_algorithm": None}
_ALL_USERS = "http://acs.amazonaws.com/groups/global/AllUsers"
_LISTING = ("s3:ListBucket", "s3:ListBucketVersions", "s3:ListBucketMultipartUploads")


class ForEveryone(Struct, frozen=True):
    """This is a statement of a bucket policy whose principal is `*`."""

    actions: Sequence[str]
    effect: str = "Allow"
    condition: dict[str, dict[str, str]] | None = None


TLS_ONLY = ForEveryone(["s3:*"], "Deny", {"Bool": {"aws:SecureTransport": "false"}})


class Storage:
    def __init__(self, account: DemoAccount, vpc: Vpc) -> None:
        self._account = account
        self._vpc = vpc
        self._added_once: dict[str, str] = {}
        self._graph = account.graph
        self.buckets: dict[str, str] = {}

    def bucket(
        self, name: str, /, *policy: ForEveryone, acl: str | None = "private", **overrides: Property
    ) -> str:
        """Add a bucket. `acl` is `private`, `public-read`, or None if the sync was refused it."""
        # The ACL analysis runs last, and discards what the policy had put into these two.
        is_flagged = acl == "public-read"
        properties: dict[str, Property] = {
            "name": name,
            "arn": f"arn:aws:s3:::{name}",
            "creationdate": str(self._graph.ago(self._graph.random.randint(200, 1400))),
            "anonymous_access": is_flagged or None,
            "anonymous_actions": [*_LISTING] if is_flagged else None,
            "_ont_public": any(each.effect == "Allow" and not each.condition for each in policy),
            "default_encryption": True,
            "encryption_algorithm": self._graph.random.choice(["AES256", "aws:kms"]),
            "versioning_status": "Enabled",
            "logging_enabled": True,
            **dict.fromkeys(_BLOCKS, True),
        }
        key = self._account.add_regional(labels.BUCKET, name, **properties | overrides)
        self.buckets[name] = key
        if acl:
            self._graph.link(self._grant("FULL_CONTROL", None), "APPLIES_TO", key)
        if is_flagged:
            self._graph.link(self._grant("READ", _ALL_USERS), "APPLIES_TO", key)
        for number, statement in enumerate(policy, start=1):
            self._graph.link(key, "POLICY_STATEMENT", self._statement(name, number, statement))
        return key

    def database(self, name: str, group: DemoSecurityGroup, /, **overrides: Property) -> str:
        arn = self._account.arn("rds", f"db:{name}")
        properties: dict[str, Property] = {
            "arn": arn,
            "db_instance_identifier": name,
            "db_instance_class": self._graph.random.choice(["db.t4g.medium", "db.r6g.large"]),
            "engine": "postgres",
            "engine_version": "16.4",
            "endpoint_address": f"{name}.rds.{DOMAIN}",
            "endpoint_port": 5432,
            "publicly_accessible": False,
            "storage_encrypted": True,
            "backup_retention_period": 14,
            "deletion_protection": True,
            "multi_az": True,
        }
        key = self._account.add_regional(labels.DATABASE, arn, **properties | overrides)
        self._graph.link(key, "MEMBER_OF_EC2_SECURITY_GROUP", group.key)
        subnets = self._subnet_group(public=bool(overrides.get("publicly_accessible")))
        self._graph.link(key, "MEMBER_OF_DB_SUBNET_GROUP", subnets)
        return key

    def snapshot(self, database: str, name: str, *, public: bool = False) -> None:
        arn = self._account.arn("rds", f"snapshot:{name}")
        key = self._account.add_regional(
            labels.DATABASE_SNAPSHOT,
            arn,
            arn=arn,
            db_snapshot_identifier=name,
            db_instance_identifier=database.rpartition(":")[2],
            engine="postgres",
            snapshot_type="manual",
            status="available",
            ispublic=public,
            # AWS refuses to make an encrypted snapshot public.
            encrypted=not public,
        )
        self._graph.link(key, "IS_SNAPSHOT_SOURCE", database)

    def _grant(self, permission: str, group: str | None) -> str:
        """One node stands for the same grant on every bucket of the account."""
        id = digest(f"{self._account.id}/{permission}/{group}", 64)
        if id not in self._added_once:
            owner = digest(self._account.id, 64)
            self._added_once[id] = self._account.add(
                labels.BUCKET_ACL,
                id,
                ownerid=owner,
                type="Group" if group else "CanonicalUser",
                uri=group,
                granteeid=None if group else owner,
                permission=permission,
            )
        return self._added_once[id]

    def _statement(self, bucket: str, number: int, statement: ForEveryone) -> str:
        """Cartography keeps a lone action as text, and the principal and condition as JSON."""
        return self._account.add(
            labels.BUCKET_STATEMENT,
            f"{bucket}/policy_statement/{number}",
            bucket=bucket,
            policy_version="2012-10-17",
            effect=statement.effect,
            principal='"*"',
            action=[*statement.actions] if statement.actions[1:] else statement.actions[0],
            resource=f"arn:aws:s3:::{bucket}/*",
            condition=json.dumps(statement.condition) if statement.condition else None,
        )

    def _subnet_group(self, *, public: bool) -> str:
        name = "public" if public else "private"
        arn = self._account.arn("rds", f"subgrp:{name}")
        if arn not in self._added_once:
            self._added_once[arn] = self._account.add_regional(
                labels.DATABASE_SUBNETS, arn, name=name, vpc_id=self._vpc.id, status="Complete"
            )
            self._graph.link(self._added_once[arn], "RESOURCE", self._vpc.subnet(public=public))
        return self._added_once[arn]
