import re

from engine.evaluate import measure, read_truth
from engine.work import silent
from shredtui.demo import Demo


async def test_each_step_of_the_introduction_helps(sitting, tmp_path):
    (demo := Demo()).make("text", tmp_path / "demo.case", silent)
    async with sitting(tmp_path / "demo.case", lesson=demo) as operator:
        await operator.press("space")
        truth = read_truth([tmp_path / "truth.json"], operator.case)
        errors = [measure(operator.case.layout, truth)["errors"]]
        for done, keys in enumerate((["a"], ["x", "a"], ["p", "o", "enter", "a"])):
            assert re.findall(r"\[(.)\] \d", operator.lines[1]) == [*"x" * done, *" " * (3 - done)]
            await operator.press(*keys)
            errors.append(measure(operator.case.layout, truth)["errors"])
        assert [entry.action for entry in operator.case.log] == ["accept", "reject", "accept", "accept"]
        assert "the demo is done" in operator.lines[1]
        assert errors == sorted(set(errors), reverse=True)
