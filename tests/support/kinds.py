"""Sorts the tests by kind. `nox` leaves out the slow kinds, and `nox -s services` runs them.

Any other test that takes over half a second says so itself, with `@pytest.mark.slow`.
"""

import pytest

_SLOW_FOLDERS = {"crash", "fuzz", "release", "tui"}
_QUICK_SAMPLES = {"test_approvals.py"}
"""These files of a slow folder run with the quick tests, so that a broken app shows at once."""
_SLOW_FIXTURES = {"alone", "terminal"}
"""These start a real server and a real terminal."""
_LONG_ON_NEO4J = {
    "test_bundled_skills.py",
    "test_eval.py",
    "test_html.py",
    "test_mutants.py",
    "test_network.py",
    "test_noise.py",
    "test_report_drawing.py",
    "test_running.py",
}
"""Neo4j takes minutes to plan the queries of these files, so CI runs them on the other engine."""
_LONG_VARIANTS = (
    "test_every_saved_query_finds_what_was_planted[neo4j",
    "test_every_rule_runs_on_the_demo[neo4j",
    "test_the_authorization_details_settle_what_cartography_drops[neo4j",
    "test_nothing_comes_from_outside_the_effective_vaults[postgres",
    "test_the_agents_calls[admin",
    "test_what_cartography_shows_is_right_and_the_rest_is_marked[neo4j",
    "test_with_the_authorization_details_every_answer_is_exact[neo4j",
    "test_the_model_is_told_the_date_where_the_user_is[team",
    "test_the_model_is_told_the_date_where_the_user_is[postgres",
    "test_postgres_restarts_and_no_acknowledged_message_is_lost[fast",
    "test_the_agents_calls[editor-bypass",
    "test_no_request_is_rejected[3",
    "test_no_request_is_rejected[4",
    "test_no_request_is_rejected[5",
    "test_a_conversation_gives_its_events_and_is_kept[postgres",
    "test_what_cannot_begin_raises_and_what_has_begun_ends_with_done[postgres",
    "test_stop_ends_a_model_call_or_a_query_and_the_session_goes_on[postgres",
    "test_a_change_waits_for_its_approval_and_is_made_once[postgres",
    "test_the_graph_tools_and_profiles_are_the_same[postgres",
)
"""CI runs the other variants of these tests."""
_ALONE_IN_CI = {
    "test_a_completion_streams_the_five_events_within_the_quota",
    "test_a_request_is_answered_after_a_restart_and_nothing_runs_again",
    "test_any_server_can_take_any_request",
    "test_between_two_looks_only_what_is_asked_for_runs",
    "test_delete_stops_the_turn_or_else_changes_nothing",
    "test_idle_sessions_are_retired_only_on_request_and_never_in_use",
    "test_sigterm_gives_running_turns_their_time",
}


def _is_slow(item):
    # `deployment` and `client_of` take the name of a fixture as a parameter.
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    fixtures = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
    is_in_folder = item.path.parent.name in _SLOW_FOLDERS and item.path.name not in _QUICK_SAMPLES
    return is_in_folder or not fixtures.isdisjoint(_SLOW_FIXTURES)


def _is_a_long_variant(item):
    """A test that takes `deployment` runs on one kind in CI, and on the other in soak."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    in_soak = "team" if item.originalname in _ALONE_IN_CI else "alone"
    return item.name.startswith(_LONG_VARIANTS) or parameters.get("deployment") == in_soak


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_slow(item):
            item.add_marker(pytest.mark.slow)
        if _is_a_long_variant(item):
            item.add_marker(pytest.mark.soak)
        # The tests of Neo4j share one server and fill it in turn, so they stay in one process.
        if "neo4j" in item.fixturenames or "neo4j" in item.nodeid:
            item.add_marker(pytest.mark.xdist_group("neo4j"))
            item.add_marker(pytest.mark.timeout(480))  # Any of them may have to load the demo.
            if item.path.name in _LONG_ON_NEO4J:
                item.add_marker(pytest.mark.soak)
    # Loading the demo into it takes long, so the tests that replace the demo come last.
    items.sort(key=lambda item: "client_on" in item.fixturenames and "neo4j" in item.nodeid)
