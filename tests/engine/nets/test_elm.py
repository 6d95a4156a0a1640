import numpy as np

from engine.nets.elm import Elm, Lessons


def lessons(rng, count):
    """True where the first feature is large either way, which no linear rule can say."""
    features = rng.normal(size=(count, 3)).astype(np.float32)
    return Lessons(features, np.zeros(count), np.abs(features[:, 0]) > 0.67, np.ones(count))


def test_an_untaught_elm_changes_nothing():
    rng = np.random.default_rng(0)
    assert not Elm.untaught(3, 1, rng).correction(lessons(rng, 5).features).any()


def test_it_learns_a_curved_rule_and_keeps_it_through_further_lessons():
    rng = np.random.default_rng(0)
    elm, test = Elm.untaught(3, 0.1, rng).taught(lessons(rng, 1000)), lessons(rng, 500)
    few = lessons(rng, 3)
    for each in elm, elm.taught(few._replace(true=~few.true)):
        assert np.mean((each.correction(test.features) > 0) == test.true) > 0.8
