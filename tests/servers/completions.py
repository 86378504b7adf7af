"""An OpenAI-style completion server that remembers what it was asked."""

import json
import threading

from servers.base import Reply, Server


def completion(tokens=4, **more):
    return Reply(body=json.dumps({"usage": {"completion_tokens": tokens}} | more).encode())


class Completions(Server):
    """`special` maps a request's number, from 0, to its reply or to a function that gives one."""

    def __init__(self, special=None, certificate=None):
        super().__init__(certificate)
        self.url += "/v1/completions"
        self.special, self.asked, self.lock = special or {}, [], threading.Lock()

    def answer(self, request):
        with self.lock:
            reply = self.special.get(len(self.asked), completion())
            self.asked.append(json.loads(request.body))
        return reply() if callable(reply) else reply

    @property
    def prompts(self):
        return [request["prompt"] for request in self.asked]
