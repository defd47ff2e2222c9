"""A command's data is a task or a dataset."""

from timt_bench.references import References
from timt_data.errors import TimtError
from timt_data.files import StrPath


def check_one(task: str | None, dataset: StrPath | None) -> None:
    if bool(task) == bool(dataset):
        raise TimtError("Give --task NAME or --dataset DIR, one of them.")


def references_of(task: str | None, dataset: StrPath | None, split: str | None) -> References:
    check_one(task, dataset)
    if task:
        return References.of_task(task, split or "test")
    return References.of_dataset(dataset or "", split)
