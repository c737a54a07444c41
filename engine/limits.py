"""How large an input may be. Each limit is far above real use, and is checked before any game is played.

The manual's table of limits is made from these lines, comments included.
"""

FILE_BYTES = 1_000_000  # bytes in a policy, rules, maxim or position file, or in one record
REFUSED_RECORDS = 1_000  # refused records, after which the rest of a file is not read
KEY_PARTS = 16  # parts in a dotted TOML key
NET_BYTES = 16_000_000  # bytes in a net file, packed or unpacked

GAMES = 10**12  # games in a run
SEED = 2**63 - 1  # as a seed
MINUTES = 100_000  # minutes of training
JOBS = 1024  # jobs
WORLDS = 100_000  # worlds for one decision of a search
FREE_ENDING = 28  # cards left for `advise --open` under `arrastre = false`, where each trick more takes far longer

POLICY_RULES = 1_000  # rules in a policy, inherited ones included
POLICY_NAMES = 1_000  # params and `let` names in a policy
POLICY_OPERATIONS = 5_000  # operators and calls in a policy
DISTILLED = 40  # rules that `distil` is asked for
EXTENDS_DEPTH = 20  # ancestors through `extends`
NAME_LENGTH = 200  # characters in the name of a policy, rule, param or `let`
CLAIM_LENGTH = 500  # characters in a maxim's `claim`, `origin` or `requires`, or in a question's `title`
QUESTIONS = 100  # spots and measures in a file of questions

EXPRESSION_LENGTH = 2_000  # characters in an expression, or in `extends`
EXPRESSION_DEPTH = 100  # levels in an expression, with each `let` written out
EXPRESSION_SIZE = 10_000  # parts in an expression, with each `let` written out
NUMBER = 1_000_000  # as a number or param in a policy, of either sign
ARITHMETIC = 2**40  # as the largest value that a calculation in a policy could reach

ARMS = 500  # arms in a what-if
CHOICES = 10  # choices in a spot
SPLITS = 3  # expressions given to `spot --by`
GROUPS = 500  # values of `--by`, which shows only as the games are played
MEASURES = 20  # expressions given to `what-if --measure`
COLUMNS = 200  # expressions given to `simulate --column`
ENTRANTS = 40  # policies in a tournament
PAIRS = 128  # pairs in an event
EVENTS = 100_000_000  # events of one kind that are simulated
FINEST_PRECISION = 1e-6  # as the finest `--precision`

REQUEST_BYTES = 2_000_000  # bytes in a request to `serve`, such as a file of records that is opened
SAVED_GAMES = 100_000  # games that `serve` keeps, after which it refuses new ones
WAITING_JOBS = 8  # hints, reviews or questions that `serve` has in hand, of each of the three
JOB_GAMES = 100_000_000  # games in a question asked on the page
JOB_SECONDS = 900  # seconds for which `serve` works on one question
