from engine.evaluate import measure, read_truth
from engine.work import silent
from shredtui.demo import make_demo


async def test_each_step_of_the_introduction_helps(sitting, tmp_path):
    make_demo("text", tmp_path / "demo.case", silent)
    async with sitting(tmp_path / "demo.case") as operator:
        truth = read_truth([tmp_path / "truth.json"], operator.case)
        errors = [measure(operator.case.layout, truth)["errors"]]
        for keys in (["a"], ["x", "a"], ["p", "o", "enter", "a"]):
            await operator.press(*keys)
            errors.append(measure(operator.case.layout, truth)["errors"])
        assert [entry.action for entry in operator.case.log] == ["accept", "reject", "accept", "accept"]
        assert errors == sorted(set(errors), reverse=True)
