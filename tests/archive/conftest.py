import pytest

from paraph.archive.items import Item
from paraph.archive.listing import find_sources, list_items
from paraph.archive.manifests.spelling import Spelling
from paraph.places import Place


@pytest.fixture(scope="session")
def listing():
    """What a place lists, of one kind."""

    def listed(place, kind=Item, **answers):
        sources = find_sources(Place.of(place), Spelling(**answers))
        return [found for source in sources for found in list_items(source) if isinstance(found, kind)]

    return listed
