"""Drawing shards on a Ray cluster whose nodes share the output folder and the environment."""

import logging
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

from timt_data.dataset.job import Job
from timt_data.dataset.manifest import Settings, Shard
from timt_data.dataset.settings import differences, settings_of
from timt_data.dataset.shard import draw_shard
from timt_data.dataset.workspace import Workspace
from timt_data.errors import TimtError, needs_extra

_CONNECT_SECONDS = 10
_RETRIES = 5
"""For a shard whose worker dies. Drawing it again gives the same file."""

_checked: set[Workspace] = set()


def check_cluster(address: str) -> None:
    """Before a corpus is planned, which can take minutes."""
    try:
        import ray
    except ImportError:
        raise TimtError(f"--ray {needs_extra('ray')}") from None
    if address == "local":
        raise TimtError("--ray takes the address of a running cluster. One machine needs no Ray.")
    with _reaching(address):
        parts = urlsplit(address if "://" in address else f"//{address}")
        # Ray itself would go on trying a wrong HOST:PORT for many minutes.
        if parts.port and not ray.is_initialized():
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()


@contextmanager
def _reaching(address: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        raise TimtError(f"No Ray cluster answers at {address}: {error}") from None


def draw_on_ray(
    address: str, job: Job, settings: Settings, tasks: Sequence[tuple[Workspace, str]]
) -> Iterator[Shard]:
    """Shards as they finish. A connection to Ray that the caller has made is used, and kept."""
    import ray

    if own_connection := not ray.is_initialized():
        with _reaching(address):
            ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    pending = []
    try:
        draw = ray.remote(num_cpus=1, max_retries=_RETRIES)(_draw_on_node)
        shared = ray.put(job), ray.put(settings.model_dump_json())
        pending = [draw.remote(*shared, task) for task in tasks]
        while pending:
            (ready,), pending = ray.wait(pending)
            yield ray.get(ready)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        raise TimtError(
            f"A shard failed on the cluster: {cause} The same command resumes."
        ) from error
    finally:
        if own_connection:
            ray.shutdown()
        else:
            for reference in pending:
                ray.cancel(reference)


def _draw_on_node(job: Job, settings: str, task: tuple[Workspace, str]) -> Shard:
    workspace = task[0]
    if workspace not in _checked:
        if not workspace.plan_folder.is_dir():
            raise TimtError(f"a node cannot see {workspace.root}. Put --out on shared storage.")
        if changes := differences(Settings.model_validate_json(settings), settings_of(job)):
            raise TimtError(f"a node has another environment ({'; '.join(changes[:3])}).")
        _checked.add(workspace)
    return draw_shard(job, task)
