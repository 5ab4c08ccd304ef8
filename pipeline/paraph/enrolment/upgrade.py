"""Models that today's code cannot score with are made again from the references' stored ink."""

from paraph.enrolment.train import update_models
from paraph.options import Client
from paraph.places import Place
from paraph.runtime.batch import session_on
from paraph.store.runs import new_run
from paraph.store.store import Store
from paraph.store.versions import Settings, version


def upgrade_models(workspace: Place, client: Client) -> None:
    if version(Store.open(workspace).snapshot).is_outdated:
        with session_on(client, workspace, new_run("refit", "models")) as work:
            update_models(work, Settings.of(work.store.snapshot).make_method())
