"""Python policies as the manual of 0.2 shows them. Stored pickles name this module."""

import numpy as np

import guinote


def by_row(view):
    if view.winners and not view.partner_winning and view.points(view.table) >= 10:
        return view.cheapest(view.winners)
    return view.rng.choice(view.legal - view.trumps or view.legal)


@guinote.declares(swap=lambda view: view.points(view.pinta) >= 10, sing=lambda view: view.chance(0.5) or view.trick > 3)
def declaring(view):
    seen = len(view.plays) + sum(play.seat == view.seat for play in view.plays) + "oceb".index(view.trump)
    return view.random(view.legal) if seen % 3 else view.legal[-1]


@guinote.batched
def batched(views):
    worth_it = (views.points(views.table) >= 10) & ~views.partner_winning
    liking = 20 * (views.winners & worth_it[:, None]) - 10 * views.trumps - np.arange(40) // 4
    return np.where(views.legal, liking, -99).argmax(axis=1)


@guinote.declares(sing=lambda views: views.uniform() < 0.7)
@guinote.batched(extends="expert")
def extending(views):
    gambles = views.chance(0.3) & ((views.plays.card >= 36).sum(axis=1) > 0)
    return views.random(views.legal) & gambles[:, None]
