import shutil

import pytest
from documents.shop import Shop


@pytest.fixture(scope="session")
def _generated(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop")).stock()
    shop.lanes("generate", "shop", "--documents", "docs")
    return shop


@pytest.fixture
def shop(_generated, tmp_path):
    """Documents, a lane of them, and an assistant that is told the folder."""
    shop = Shop(tmp_path / "shop")
    shutil.copytree(_generated.root, shop.root, dirs_exist_ok=True)
    return shop
