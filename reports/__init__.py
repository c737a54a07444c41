"""The strategy book. Private: call `guinote.report`."""

# Each chapter's reports, in order. A report is a function in `experiments`, and a template in `chapters/LANGUAGE`.
CHAPTERS = (
    ("game",),
    ("primer",),
    ("hands",),
    ("leads",),
    ("tricks",),
    ("cantar", "swap"),
    ("trumps",),
    ("counting", "ultimas"),
    ("vueltas",),
    ("two",),
    ("maxims",),
    ("problems",),
)
APPENDIX = ("luck", "rules", "ladder")
NAMES = (*(name for chapter in CHAPTERS for name in chapter), *APPENDIX)
