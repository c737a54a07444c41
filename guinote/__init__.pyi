# Every public name. Python imports each on first use, and the command line has each that is a command.
from ._bundled import policies as policies, rules as rules
from ._tricks import legal_cards as legal_cards, trick_winner as trick_winner
from .analysis.commands.ablate import Ablation as Ablation, ablate as ablate
from .analysis.commands.advise.command import advise as advise
from .analysis.commands.advise.result import Advice as Advice, OpenEnding as OpenEnding
from .analysis.commands.compare import Comparison as Comparison, compare as compare
from .analysis.commands.distil.command import Distillation as Distillation, distil as distil
from .analysis.commands.env import env as env
from .analysis.commands.event.command import event as event
from .analysis.commands.event.result import Event as Event
from .analysis.commands.questions.command import measure as measure, spot as spot
from .analysis.commands.questions.measure import MeasureResult as MeasureResult
from .analysis.commands.questions.spot import SpotResult as SpotResult
from .analysis.commands.replay import Game as Game, SimulatedGame as SimulatedGame, replay as replay, show as show
from .analysis.commands.review.command import review as review
from .analysis.commands.review.result import Review as Review
from .analysis.commands.review.summary import Reviews as Reviews, ReviewSummary as ReviewSummary
from .analysis.commands.simulate import simulate as simulate
from .analysis.commands.simulate.card_array import card_array as card_array
from .analysis.commands.tournament import Tournament as Tournament, tournament as tournament
from .analysis.commands.train.command import train as train
from .analysis.commands.train.result import Training as Training
from .analysis.commands.tune.command import Tuning as Tuning, tune as tune
from .analysis.commands.what_if.command import what_if as what_if
from .analysis.commands.what_if.result import WhatIf as WhatIf
from .analysis.stats.estimates import Estimate as Estimate
from .analysis.stats.frames import estimate as estimate
from .engine.errors import InputError as InputError, InputWarning as InputWarning
from .engine.game.card_arrays import CARDS as CARDS
from .engine.game.rules import Rules as Rules
from .engine.players.decorators import batched as batched, declares as declares
from .engine.policy.policy import Policy as Policy
from .reports.book import Book as Book
from .reports.command import report as report
from .web.server import serve as serve

__all__: list[str]
__version__: str
