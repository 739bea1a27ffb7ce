"""The adapters' scenarios, with the real SDKs and only a changed base URL."""

import pytest

from tests.integrations.scenarios import Scenarios

pytestmark = pytest.mark.heavy

DRIVERS = ("Chat", "AzureChat", "Responses", "AzureStoredResponses", "Messages", "ToolRunner")


@pytest.mark.parametrize("mode", ["sync", "stream"])
@pytest.mark.parametrize("driver", DRIVERS)
class TestThroughTheProxy(Scenarios):
    @pytest.fixture
    def kind(self, driver, mode, upstream, host):
        from tests.server.proxy import drivers

        return type(driver, (getattr(drivers, driver),), {"upstream": upstream, "host": host}), mode
