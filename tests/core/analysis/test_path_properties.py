"""The path search beside a naive one, on random accounts that are built from their steps."""

import random
from itertools import pairwise

import pytest

from tests.support.estates import ADMIN, Account, allow, analysed, trust

MFA = {"Bool": {"aws:MultiFactorAuthPresent": "true"}}


def some_accounts(seed):
    """Return the accounts, the administrators, and whether each step (from, to) is certain."""
    pick = random.Random(seed)
    accounts = [Account("111111111111"), Account("222222222222")]
    owners = {}
    for number in range(60):
        account = pick.choice(accounts)
        owners[account.arn(f"{'user' if number % 3 == 2 else 'role'}/p{number}")] = account
    admins = set(list(owners)[:4])
    policies = {arn: [ADMIN] if arn in admins else [] for arn in owners}
    trusts = {arn: [] for arn in owners}
    steps = {}
    pairs = [(a, b) for a in owners for b in owners if a != b and a not in admins]
    for start, end in pick.sample(pairs, 130):
        is_certain, is_whole = pick.random() < 0.75, pick.random() < 0.8
        condition = None if is_certain else MFA
        is_near = owners[start] is owners[end]
        if ":user/" in end:
            policies[start].append(allow("iam:CreateAccessKey", end, Condition=condition))
            is_whole = is_near
        elif pick.random() < 0.3:
            trusts[end].append("glue.amazonaws.com")
            policies[start].append(allow("glue:CreateDevEndpoint"))
            if is_whole:
                policies[start].append(allow("iam:PassRole", end, Condition=condition))
            is_whole &= is_near
        else:
            trusts[end].append(trust(start, **({"Condition": MFA} if condition else {})))
            if is_whole:
                policies[start].append(allow("sts:AssumeRole", end))
            is_whole |= is_near
        if is_whole:
            steps[start, end] = is_certain
    for arn, account in owners.items():
        name = arn.rpartition("/")[2]
        if ":user/" in arn:
            account.user(name, *policies[arn])
        else:
            account.role(name, *policies[arn], trusts=trusts[arn])
    return accounts, admins, steps


def distances(steps, goals):
    found = dict.fromkeys(goals, 0)
    for length in range(1, 100):
        found = {a: length for a, b in steps if found.get(b) == length - 1} | found
    return {node: length for node, length in found.items() if length}


def best(steps, goals):
    """Return the certainty and length of the best path from each principal that has one."""
    sure = distances([step for step, is_certain in steps.items() if is_certain], goals)
    found = {node: ("conditional", length) for node, length in distances(steps, goals).items()}
    return found | {node: ("certain", length) for node, length in sure.items()}


def summary(answer):
    return {path.source: (path.certainty, len(path.steps)) for path in answer.paths}


@pytest.fixture(
    scope="module", params=[1, 2, *(pytest.param(n, marks=pytest.mark.soak) for n in range(3, 15))]
)
def estate(request, tmp_path_factory):
    accounts, admins, steps = some_accounts(request.param)
    return analysed(tmp_path_factory.mktemp("random"), *accounts)[1], admins, steps


@pytest.mark.slow
def test_each_principal_gets_its_surest_and_shortest_path(estate):
    finder, admins, steps = estate
    answer = finder.paths()
    assert summary(answer) == best(steps, admins)
    assert len(answer.paths) > 10
    for path in answer.paths:
        assert all(a.to == b.source for a, b in pairwise(path.steps))
        assert all(steps[s.source, s.to] == (s.certainty == "certain") for s in path.steps)
        assert path.to in admins


def test_a_cut_removes_as_many_paths_as_it_says(estate):
    finder, admins, steps = estate
    answer = finder.paths()
    losses = {}
    for step in steps:
        rest = {other: sure for other, sure in steps.items() if other != step}
        losses[step] = len(answer.paths) - len(distances(rest, admins))
    # A step that removes nothing is listed only if it is on a best path.
    most = sorted(filter(None, losses.values()), reverse=True)[:20]
    assert [cut.removes for cut in answer.cuts if cut.removes] == most
    for cut in answer.cuts:
        assert cut.removes == losses[cut.source, cut.to]
        rest = {step: sure for step, sure in steps.items() if step != (cut.source, cut.to)}
        assert summary(finder.paths(without=[cut.id])) == best(rest, admins)


def test_one_principal_gets_a_path_to_each_administrator_that_it_reaches(estate):
    finder, admins, steps = estate
    to_each = {admin: best(steps, {admin}) for admin in admins}
    for start in {start for start, _ in steps}:
        found = {p.to: (p.certainty, len(p.steps)) for p in finder.paths(start).paths}
        assert found == {admin: paths[start] for admin, paths in to_each.items() if start in paths}
