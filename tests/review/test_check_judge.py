"""PostgreSQL runs random changes to random projects. `benchmarks.check_judge` does the same at length."""

from collections import Counter

from tests.support.check_judge import connect, judge


def test_it_stops_what_the_database_refuses_and_passes_what_is_harmless(postgres, tmp_path):
    with connect(postgres) as connection:
        verdicts = [each for seed in range(6) for each in judge(connection, seed, 10, tmp_path / str(seed))]
    assert [each for each in verdicts if each.outcome in ("miss", "false alarm")] == []
    outcomes = Counter(each.outcome for each in verdicts)
    assert min(outcomes["caught"], outcomes["passed"]) >= 10
