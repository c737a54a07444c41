"""The example notebook, run by a real kernel."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.notebook


def test_the_tree_leads_better_than_chance(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(Path(__file__).parents[1] / "examples" / "leads.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell('print(lost.to_json(orient="index"))'))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if output.get("name") == "stderr" and "Warning" in output.text]
    lost = json.loads(outputs[-1].text)
    assert lost["the tree"]["high"] < lost["any card"]["low"]
