"""An HTTPS adapter that trusts the system's certificate store as well as the bundle of `requests`.

A corporate proxy signs with a certificate that is only in the system's store.
"""

import ssl
import sys
from functools import cached_property
from typing import Any

from requests.adapters import HTTPAdapter


class SystemTrustAdapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": self._context}

    @cached_property
    def _context(self) -> ssl.SSLContext:
        if sys.platform == "darwin":
            import truststore  # Python itself cannot read the keychain

            return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # The strict flags of create_default_context reject the certificates of many proxies.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
        return context
