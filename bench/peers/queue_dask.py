"""Fleet baseline: dask.distributed, two single-thread worker processes on loopback.

    python queue_dask.py throughput [--tasks 20000]
    python queue_dask.py recover
    python queue_dask.py poison

Needs dask, distributed and psutil. Prints one JSON object. CPU time is summed
over the client, the scheduler, the nannies and the workers; on a busy machine
it is a steadier figure than wall time.
"""

import argparse
import json
import logging
import os
import signal
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from distributed import Client


def increment(x: int) -> int:
    return x + 1


def hold_first_attempt(folder: str | Path) -> float:
    """Records who runs it. The first attempt waits to be killed; the next returns."""
    folder = Path(folder)
    first = not any(folder.iterdir())
    (folder / str(os.getpid())).touch()
    if first:
        time.sleep(60)
    return time.time()


def die() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def tree_cpu() -> float:
    me = psutil.Process()
    times = [p.cpu_times() for p in [me, *me.children(recursive=True)]]
    return sum(t.user + t.system for t in times)


def worker_pids(client: "Client") -> list[int]:
    return list(client.run(os.getpid).values())


def rss_mib(pid: int) -> float:
    return round(psutil.Process(pid).memory_info().rss / 2**20)


def throughput(client: "Client", args: argparse.Namespace) -> dict[str, float | list[float]]:
    cpu, start = tree_cpu(), time.perf_counter()
    futures = client.map(increment, range(args.tasks))
    results = client.gather(futures)
    wall, cpu = time.perf_counter() - start, tree_cpu() - cpu
    if results != list(range(1, args.tasks + 1)):
        raise SystemExit("wrong results")
    return {
        "tasks": args.tasks,
        "wall_s": round(wall, 2),
        "tasks_per_s": round(args.tasks / wall),
        "cpu_us_per_task": round(cpu / args.tasks * 1e6),
        "worker_rss_mib": [rss_mib(p) for p in worker_pids(client)],
        "scheduler_and_client_rss_mib": rss_mib(os.getpid()),
    }


def recover(client: "Client", args: argparse.Namespace) -> dict[str, float]:
    """Seconds from kill -9 of a worker until its running task starts again."""
    workers = worker_pids(client)
    with tempfile.TemporaryDirectory() as folder:
        future = client.submit(hold_first_attempt, folder, pure=False)
        deadline = time.monotonic() + 30
        while not os.listdir(folder):
            if time.monotonic() > deadline:
                raise SystemExit("the task never started")
            time.sleep(0.01)
        victim = int(os.listdir(folder)[0])
        if victim not in workers:
            raise SystemExit("the task ran outside this cluster")
        killed = time.time()
        os.kill(victim, signal.SIGKILL)
        return {"recover_s": round(future.result(timeout=120) - killed, 3)}


def poison(client: "Client", args: argparse.Namespace) -> dict[str, str | float]:
    """What becomes of a task that kills every worker it runs on."""
    start = time.perf_counter()
    error = client.submit(die, pure=False).exception(timeout=120)
    return {
        "error": type(error).__name__,
        "allowed_failures": getattr(error, "allowed_failures", None),
        "gave_up_after_s": round(time.perf_counter() - start, 2),
    }


def main() -> None:
    modes = {f.__name__: f for f in (throughput, recover, poison)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mode", choices=modes)
    parser.add_argument("--tasks", type=int, default=20000)
    parser.add_argument("--port", type=int, default=0, help="scheduler port (0: any free one)")
    args = parser.parse_args()

    start = time.perf_counter()
    import distributed  # the import is part of the start-up cost

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        scheduler_port=args.port,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
        silence_logs=logging.CRITICAL,
    ) as cluster, distributed.Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        out = {
            "distributed": distributed.__version__,
            "startup_s": round(time.perf_counter() - start, 2),
            "startup_cpu_s": round(tree_cpu(), 2),
            "idle_worker_rss_mib": [rss_mib(p) for p in worker_pids(client)],
        }
        out.update(modes[args.mode](client, args))
        out["load_average"] = round(os.getloadavg()[0], 1)
        print(json.dumps(out), flush=True)


if __name__ == "__main__":
    main()
