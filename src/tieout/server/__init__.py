"""`tieout serve`: the pages, the HTTP API and the proxy. It needs the `server` extra."""
