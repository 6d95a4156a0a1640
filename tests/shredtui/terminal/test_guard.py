from shredtui.terminal import guard


def test_a_key_that_left_before_the_terminal_showed_the_question_is_refused(monkeypatch):
    monkeypatch.setattr(guard, "monotonic", lambda: 10.0)
    keys = guard.StaleKeyGuard()
    for question, receipt in (("first", 10.0), ("second", None)):
        keys.showing(question)
        keys.asked()
        keys.painted(question)
        if receipt:
            keys.receipt(receipt)
    keys.key_at = 10.5
    assert not keys.saw("second")
    keys.receipt(10.8)
    keys.key_at = 10.82
    assert not keys.saw("second")
    keys.key_at = 11.2
    assert keys.saw("second") and not keys.saw("first")


def test_a_held_key_stays_refused(monkeypatch):
    monkeypatch.setattr(guard, "monotonic", lambda: 10.0)
    keys = guard.StaleKeyGuard()
    keys.showing("question")
    keys.painted("question")
    for repeat in range(30):
        keys.key_at = 10 + repeat / 30
        assert not keys.saw("question")
