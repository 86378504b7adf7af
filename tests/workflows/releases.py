"""A mock of GitHub's releases, as `gh release create` and a download see them."""

import json
from urllib.parse import parse_qs, urlsplit

from servers.base import Handler, Reply, Server


def json_reply(content, status=200):
    return Reply(status, json.dumps(content).encode(), {"Content-Type": "application/json"})


class HandlerWithHead(Handler):
    do_HEAD = Handler.serve


class Releases(Server):
    TOKEN = "release-token-7b20c4e9"
    API = "/api/v3/repos/acme/kernels/releases"

    def __init__(self, certificate=None):
        super().__init__(certificate, HandlerWithHead)
        self.release, self.assets, self.faults = {}, {}, []

    def publish(self, assets):
        """Returns the URL of the files."""
        self.release, self.assets = {"tag_name": "v1", "draft": False}, assets
        return f"{self.url}/acme/kernels/releases/download/v1"

    def download(self, path):
        """GitHub sends the client on to its storage."""
        folder, _, name = path.rpartition("/")
        if self.faults:
            return self.faults.pop(0)
        if self.release.get("draft", True) or name not in self.assets:
            return Reply(404)
        if folder == f"/acme/kernels/releases/download/{self.release['tag_name']}":
            return Reply(302, headers={"Location": f"{self.url}/storage/{name}"})
        return Reply(body=self.assets[name]) if folder == "/storage" else Reply(404)

    def answer(self, request):
        address = urlsplit(request.path)
        if not address.path.startswith("/api/"):
            return self.download(address.path)
        if request.headers.get("Authorization", "").split()[-1:] != [self.TOKEN]:
            return json_reply({"message": "Bad credentials"}, 401)
        route = (request.method, address.path)
        if route == ("POST", "/api/graphql"):  # whether the tag exists
            return json_reply({"data": {"repository": {"ref": {"id": "1"}}}})
        if request.method == "HEAD":  # whether its release does
            return Reply(404 if self.release.get("draft", True) else 200)
        if route in (("POST", self.API), ("PATCH", f"{self.API}/1")):
            self.release |= json.loads(request.body)
            links = {"url": f"{self.url}{self.API}/1", "upload_url": f"{self.url}/api/uploads{{?name,label}}"}
            return json_reply(self.release | links)
        if route == ("POST", "/api/uploads") and self.release["draft"]:
            self.assets[parse_qs(address.query)["name"][0]] = request.body
            return json_reply({}, 201)
        return json_reply({"message": "Not Found"}, 404)
