"""`master`'s net beside ONNX Runtime. Each function returns a rate on one core."""

import time
from functools import cache

import numpy as np
import onnxruntime
import rates
from onnx import TensorProto, helper, numpy_helper

from guinote.engine.kernel.net import layout
from guinote.engine.nets.file import Net
from guinote.engine.play.driver import Dealer
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, new_dealer

_GAMES = 1024


def _net() -> Net:
    return side("master").policies[0]._strategy.net_for(rates.RULES).net


@cache
def _decisions_a_game() -> float:
    """Counted by a training tape with no room. Forced cards are not decisions."""
    program = new_dealer(Table(rates.RULES, (side("master"),) * 2)).program
    tape, seats = np.zeros((1, layout.TAPE_SIZE), np.int64), program.nets.seats.copy()
    seats[:, layout.MODE] = layout.EXPLORING
    Dealer(rates.RULES, program._replace(nets=program.nets._replace(seats=seats, tape=tape))).play(1, range(_GAMES), 0)
    return tape[0, 0] / _GAMES


def decisions() -> float:
    """In whole games, so with the inputs, the rules and the statistics."""
    return _decisions_a_game() * rates.compare("master", "master", 50_000)


@cache
def _session() -> onnxruntime.InferenceSession:
    """The net as trained, in int8 from end to end. It is spared the biases, and saturation is its ReLU."""
    nodes, constants = [], {"scale": np.float32(0.05), "unsigned": np.uint8(0), "signed": np.int8(0)}
    for layer in range(len(_net().layers) + 1):
        weights = _net().arrays[f"floats/actor.{layer}.weight"].T.astype(np.float32)
        step = constants[f"step{layer}"] = np.abs(weights).max() / np.float32(127)
        constants[f"w{layer}"] = np.round(weights / step).astype(np.int8)
        given = [f"x{layer}", "scale", "unsigned", f"w{layer}", f"step{layer}", "signed", "scale", "unsigned"]
        nodes.append(helper.make_node("QLinearMatMul", given, [f"x{layer + 1}"]))
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.UINT8, [None, width])
        for name, width in (("x0", len(constants["w0"])), (f"x{len(nodes)}", layout.OUTPUTS))
    )
    stored = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "master", [first], [last], stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def onnx_runtime(rows: int = 1 << 18) -> float:
    """On inputs already encoded, at whichever batch size suits it best."""
    session, best = _session(), 0.0
    for batch in (128, 1024):
        inputs = np.random.default_rng(1).integers(0, 2, (batch, session.get_inputs()[0].shape[1]), np.uint8)
        start = time.perf_counter()
        for _ in range(rows // batch):
            session.run(None, {"x0": inputs})
        best = max(best, rows / (time.perf_counter() - start))
    return best
