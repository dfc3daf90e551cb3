"""Serves an org as Salesforce's HTTP APIs: REST, SOAP, Bulk and Metadata.

Start at `app`, which lists the groups of routes. Each group is one module, whose handlers take a `Call` (see
`routing`). `server` listens on a local port, and `client` reaches the same application in process.
"""
