"""The web application under test, and a person who plays on it through its routes."""

import itertools
import time
from contextlib import contextmanager

from starlette.testclient import TestClient

from guinote.web.app import build_app
from guinote.web.guards import Access

HOME = "http://127.0.0.1:8101"
FIRST_SEED = 7_000_000_000_000_001  # long enough to be found in a response, were it there


def known_seeds():
    return itertools.count(FIRST_SEED, 3).__next__


@contextmanager
def served(folder, access=None, **options):
    """A client of a server whose games are the same in every run."""
    with TestClient(build_app(access or Access(), folder, 1, seeds=known_seeds(), **options), base_url=HOME) as client:
        yield client


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response, status=400):
    assert response.status_code == status, response.text
    return response.json()["error"]


def listed(client):
    return ok(client.post("/api/games/list", json={}))["games"]


def ended(client, job, **options):
    """A job's status, once it is neither waiting nor running."""
    deadline = time.monotonic() + 600
    while job["state"] in ("waiting", "running"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
        job = ok(client.get(f"/api/jobs/{job['id']}", **options))
    return job


class Sitting:
    """One game, in which the person makes every declaration and plays their first legal card."""

    def __init__(self, client, id=None, rival="casual", partner="casual", **rules):
        self.client = client
        table = {"rules": {"preset": "aragon", **rules}, "rival": rival, "partner": partner}
        self.id = id or ok(client.post("/api/games", json=table))["id"]
        self.scenes = [ok(self.get("/opening"))]

    @property
    def scene(self):
        return self.scenes[-1]

    @property
    def over(self):
        return self.scene["view"]["winner"] is not None

    def get(self, path=""):
        return self.client.get(f"/api/games/{self.id}{path}")

    def post(self, path, **body):
        return self.client.post(f"/api/games/{self.id}{path}", json=body)

    def usual_move(self):
        scene = self.scene
        if scene["offers"]:
            return {"move": "declare", **scene["offers"][0]}
        return {"move": "card", "card": next(card for card in scene["view"]["hand"] if card not in scene["illegal"])}

    def move(self, **move):
        self.scenes.append(ok(self.post("/moves", version=self.scene["version"], **move or self.usual_move())))
        return self.scene

    def until(self, wanted):
        """Play on until the scene is as wanted, or the game ends. Whether it was."""
        while not wanted(self.scene) and not self.over:
            self.move()
        return bool(wanted(self.scene))

    def finish(self):
        """The record of the whole game."""
        self.until(lambda scene: False)
        return ok(self.get("/record"))
