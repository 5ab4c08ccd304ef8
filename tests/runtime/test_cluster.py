import gc
import sys
from unittest import mock

import cv2
import pytest
from distributed import Client, LocalCluster

import paraph
from helpers import outcomes
from paraph.places import Place
from paraph.runtime import waiting
from paraph.runtime.batch import session_on
from paraph.runtime.tuning import tune_process
from paraph.store.runs import new_run


def test_a_lent_clients_workers_stay_as_they_were(workspace, questioned, unbroken, client):
    def settings():
        is_patched = type(sys._current_frames) is not type(len)
        return tune_process.cache_info().currsize, gc.get_freeze_count(), cv2.getNumThreads(), is_patched

    options = {
        "n_workers": 1,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as lent:
        before = lent.run(settings)
        assert outcomes(paraph.scan(workspace, questioned, client=lent)) == outcomes(unbroken)
        assert lent.run(settings) == before
    assert all(tuned and frozen for tuned, frozen, *_ in client.run(settings).values())


def test_a_run_that_has_lost_its_workers_says_so_and_stops(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPH_WORKER_SECONDS", "1")
    monkeypatch.setattr(waiting, "logger", logger := mock.Mock())
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, **loopback) as cluster,
        Client(cluster, set_as_default=False) as deserted,
        session_on(deserted, Place.of(tmp_path), new_run("scan", "shared")) as work,
        pytest.raises(paraph.ParaphError, match="no workers for 1 seconds"),
    ):
        work.map("stage", max, [1])
    assert "has no workers" in logger.warning.call_args[0][0]
