"""A mock of GitHub's issues, comments and commits, with its paging and limits."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from servers.base import Reply, Server

BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "someone", "type": "User"}
FORBIDDEN = Reply(403, b'{"message": "Resource not accessible by integration"}')
REPOSITORY = "/repos/acme/kernels"


def reply(content, status=200, headers=None):
    return Reply(status, json.dumps(content).encode(), headers)


class GitHub(Server):
    """`faults[method]` are functions that each answer one request of that method, given the usual handler."""

    def __init__(self):
        super().__init__()
        self.issues, self.comments, self.commits, self.pulls = [], [], [], {}
        self.faults, self.link_origin, self.may_write = {}, self.url, True

    def add_comment(self, body, user=BOT, issue=7):
        self.comments.append({"id": 2**53 + 1 + len(self.comments), "body": body, "user": user, "on": issue})
        return self.comments[-1]

    def add_issue(self, title, body, user=BOT):
        number = max((issue["number"] for issue in self.issues), default=0) + 1
        place = {"number": number, "html_url": f"https://forge.invalid/acme/kernels/issues/{number}"}
        self.issues.append(place | {"title": title, "body": body, "user": user, "state": "open"})
        return self.issues[-1]

    def writes(self):
        return [request.method for request in self.requests if request.method != "GET"]

    def answer(self, request):
        if request.path == "/user" or not (self.may_write or request.method == "GET"):
            return FORBIDDEN
        waiting = self.faults.get(request.method)
        return waiting.pop(0)(lambda: self.usual(request)) if waiting else self.usual(request)

    def usual(self, request):
        address = urlsplit(request.path)
        assert address.path.startswith(REPOSITORY)
        path = address.path.removeprefix(REPOSITORY)
        if request.method == "GET":
            return self.read(path, {name: values[0] for name, values in parse_qs(address.query).items()})
        sent = json.loads(request.body)
        if len(sent["body"].encode()) > 65536 or len(sent.get("title", "")) > 256:
            return Reply(422)
        if request.method == "PATCH":
            item = self.item_at(path)
            item.update(sent)
            return reply(item)
        if path == "/issues":
            return reply(self.add_issue(sent["title"], sent["body"]), 201)
        return reply(self.add_comment(sent["body"], issue=int(path.split("/")[2])), 201)

    def item_at(self, path):
        items = {f"/issues/{issue['number']}": issue for issue in self.issues}
        return (items | {f"/issues/comments/{comment['id']}": comment for comment in self.comments}).get(path)

    def read(self, path, query):
        if path == "/issues":
            items = [issue for issue in self.issues if query.get("state", "open") in ("all", issue["state"])]
        elif path == "/commits":
            items = [commit for commit in self.commits if commit["sha"] == query["sha"]]
        elif found := re.fullmatch(r"/commits/(\w+)/pulls", path):
            items = self.pulls.get(found[1], [])
        elif found := re.fullmatch(r"/issues/(\d+)/comments", path):
            items = [comment for comment in self.comments if comment["on"] == int(found[1])]
        else:
            return reply(self.item_at(path)) if self.item_at(path) else Reply(404)
        page, size = int(query.get("page", 1)), int(query.get("per_page", 30))
        rest = "&".join(f"{name}={value}" for name, value in (query | {"page": page + 1}).items())
        link = f'<{self.url}/first>; rel="first", <{self.link_origin}{REPOSITORY}{path}?{rest}>; rel="next"'
        more = {"Link": link} if page * size < len(items) else {}
        return reply(items[(page - 1) * size : page * size], headers=more)
