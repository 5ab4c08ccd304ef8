import gc
import sys

import cv2
from distributed import Client, LocalCluster

import paraph
from helpers import outcomes
from paraph.runtime.tuning import tune_process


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
