"""How large an input may be. Each limit is far above real use, and is checked before any game is played."""

FILE_BYTES = 1_000_000  # a policy, rules, maxim or position file
RECORDS_BYTES = 256_000_000  # a file of records, each of at most FILE_BYTES
REFUSED_RECORDS = 1_000  # after so many, the rest of the file is not read
KEY_PARTS = 16  # of a dotted TOML key, whose cost to read grows with the square of its parts

GAMES = 10**12
SEED = 2**63 - 1
JOBS = 1024
WORLDS = 100_000

POLICY_RULES = 1_000
POLICY_NAMES = 1_000  # params and `let`s together
POLICY_OPERATIONS = 5_000
EXTENDS_DEPTH = 20
NAME_LENGTH = 200
CLAIM_LENGTH = 500  # of a maxim, and likewise its `origin` and `requires`

EXPRESSION_LENGTH = 2_000
EXPRESSION_DEPTH = 100  # with each `let` written out
EXPRESSION_SIZE = 10_000  # likewise
NUMBER = 1_000_000  # written in a policy
ARITHMETIC = 2**40  # reached by any calculation in a policy

ARMS = 500  # of a what-if
ENTRANTS = 40  # of a tournament
FINEST_PRECISION = 1e-6
