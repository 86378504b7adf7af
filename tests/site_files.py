"""Reads the data files of a site that build-dashboard has made."""

import json


def site_file(work, name):
    script = (work / f"site/data/{name}.js").read_text()
    return json.loads(script.split(",", 2)[2].removesuffix(");\n"))


def build_site(work, *options):
    work.tool("build-dashboard", "--store", "store", "--out", "site", *options)


def events_by_row(work):
    """Of each row's first metric."""
    rows = site_file(work, "catalogue")["rows"]
    return {name[3]: site_file(work, f"rows/{key}")["metrics"][0]["events"] for key, name in rows}
