"""Run the examples of the manual: `python tools/manual.py [--update] [PAGE...]`.

A page's fenced blocks run in order, in a temporary folder that holds a copy of examples/.

- With `title="mine.toml"`, a block is written to that file.
- In a `console` block each `$ command` must end with status 0, or 2 if the output shown has an "Error:" line. The
  output shown, if any, must match; `...` matches anything. `--update` rewrites the outputs that do not.
- A `python` block is run, and a `pycon` block is a doctest, in one namespace.
"""

import argparse
import doctest
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from reference import PAGES, ROOT, refreshed

BLOCK = re.compile(r'^```(?P<language>\w*)(?: title="(?P<title>[^"]+)")?\n(?P<body>.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Page:
    def __init__(self, path, update):
        self.path = path
        self.update = update
        self.names = {"__name__": "__main__"}
        self.failures = 0

    def run(self):
        text = self.path.read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            shutil.copytree(ROOT / "examples", "examples")
            updated = BLOCK.sub(self._block, refreshed(text) if self.update else text)
        if updated != text:
            self.path.write_text(updated, encoding="utf-8")
        print(f"{self.path.name}: {self.failures or 'none'} failed")
        return self.failures

    def _block(self, block):
        body = block["body"]
        if block["title"]:
            Path(block["title"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["title"]).write_text(body, encoding="utf-8")
        elif block["language"] == "console":
            return block[0].replace(body, COMMAND.sub(self._command, body))
        elif block["language"] == "python":
            exec(compile(body, self.path, "exec"), self.names)
        elif block["language"] == "pycon":
            line = block.string.count("\n", 0, block.start("body"))
            test = doctest.DocTestParser().get_doctest(body, self.names, self.path.name, str(self.path), line)
            self.failures += doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(test, clear_globs=False).failed
            self.names = test.globs
        return block[0]

    def _command(self, example):
        command, shown = example["command"], example["shown"]
        env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONUTF8": "1"}
        done = subprocess.run(command, shell=True, env=env, capture_output=True, encoding="utf-8")
        output = done.stdout + "".join(re.findall(r"^(?:Error|Warning):.*\n", done.stderr, re.MULTILINE))
        status = 2 if re.search("^Error:", shown, re.MULTILINE) else 0
        if done.returncode == status:
            if not shown.strip() or doctest.OutputChecker().check_output(shown, output, FLAGS):
                return example[0]
            if self.update:
                return f"$ {command}\n{output}"
        self.failures += 1
        print(f"$ {command}\nShown:\n{shown}Got, with status {done.returncode}:\n{done.stdout}{done.stderr}")
        return example[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Run the examples of the manual.")
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES)
    parser.add_argument(
        "--update", action="store_true", help="rewrite commands' outputs, and tables drawn from the code"
    )
    arguments = parser.parse_args()
    sys.exit(sum(Page(page.resolve(), arguments.update).run() for page in arguments.pages) > 0)
