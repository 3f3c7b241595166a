"""The HTTP API and its web page: a thin front end over `Writer`."""
