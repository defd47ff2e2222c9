import json

import pytest
from support import write_lines

from timt_baselines import load_experiment, run_experiment
from timt_baselines.experiments.plan import experiment_names, rows_of
from timt_bench import References, score
from timt_data.errors import TimtError


def experiment_file(folder, dataset, *lines):
    head = [f'dataset = "{dataset}"', 'preset = "debug"', "set.train.checkpoints = 1"]
    return write_lines(folder / "mine.toml", [*head, *lines])


@pytest.mark.parametrize("name", experiment_names())
@pytest.mark.parametrize("preset", ["paper", "fast", "cpu"])
def test_each_row_of_a_shipped_experiment_is_another_system(name, preset):
    rows = rows_of(load_experiment(name, {"preset": preset, "minutes": 10}))
    systems = {(row.entrant.early_stopping, *(run.name for run in row.runs)) for row in rows}
    assert len(systems) == len(rows) > 1
    assert {sum(run.arguments["minutes"] for run in row.runs) for row in rows} == {10}


def test_an_experiment_resumes_and_writes_its_table(tiny, tmp_path):
    path = experiment_file(
        tmp_path,
        tiny,
        "set.train.steps = 70",
        "[[systems]]\nname = 'Weak | <b>'\nmodel = 'itnet'\nset.train.steps = 1",
        "[[systems]]\nname = 'Pipeline'\nmodel = ['ocr-ctc', 'text']",
        "[[systems]]\nname = 'Bound'\nmodel = 'text'",
    )
    out, steps = tmp_path / "out", []

    def cut_in_the_second_run(name, done, total):
        if total == 70 and done == 30:
            raise KeyboardInterrupt

    def run(progress):
        return run_experiment(load_experiment(path), out, split="validation", progress=progress)

    with pytest.raises(KeyboardInterrupt):
        run(cut_in_the_second_run)
    table = run(lambda name, done, total: name.startswith("Training") and steps.append(total))
    assert steps == [70] * 140
    weak, pipeline, bound = json.loads(table.with_suffix(".json").read_bytes())["systems"]
    alone = score(
        out / pipeline["submission"], References.of_dataset(tiny, "validation"), unchecked=True
    )
    assert pipeline["metrics"]["bleu"]["score"] == pytest.approx(alone.metrics["bleu"].score)
    assert bound["shuffled_bleu"] < 50
    assert weak["metrics"]["bleu"]["ranks"][0] > 1
    text = table.read_text("utf-8")
    assert "| Bound | 100.00 [100.00, 100.00] | 1 |" in text
    assert "by the recognition error" in text
    assert "<b>" not in text
    assert run(lambda *told: pytest.fail(f"worked again: {told}")).read_text("utf-8") == text


def test_a_sweep_over_seeds_in_two_jobs(tiny, tmp_path):
    systems = [
        f"[[systems]]\nname = 'r{r}'\nmodel = 'text'\nset.train.rate = {r}" for r in (1e-6, 0.01)
    ]
    head = ["seeds = [0, 1]", "sweep = 'train.rate'", "set.train.steps = 50"]
    experiment = load_experiment(experiment_file(tmp_path, tiny, *head, *systems))
    table = run_experiment(experiment, tmp_path / "out", split="validation", jobs=2)
    assert "| r0.01 | 100.00 | 100.00 | 100.00 |" in table.read_text("utf-8").replace("\\", "")
    assert len(list((tmp_path / "out" / "runs").iterdir())) == 4
    assert table.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_a_mistake_in_the_last_system_stops_it_before_any_training(tiny, tmp_path):
    systems = "systems = [{name = 'a', model = 'text'}, {name = 'b', model = 'trab'}]"
    experiment = load_experiment(experiment_file(tmp_path, tiny, systems))
    with pytest.raises(TimtError, match="Did you mean 'trba'"):
        run_experiment(experiment, tmp_path / "out", split="validation")
    assert not (tmp_path / "out").exists()
